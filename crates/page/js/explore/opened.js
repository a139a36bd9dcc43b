// What has come into sight since a control was worked.

import { centreOf, hasRoom, intersect, toRect, viewportArea } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { describe, elementOf } from "../core/describe.js";
import { isPicture } from "../core/layering.js";
import { beginPass, boxOf, forgetScenes, scene } from "../core/scene.js";
import { deepActiveElement, flatContains, topmostElementAt } from "../core/tree.js";

/** @import { Box } from "../core/box.js" */

/** @type {WeakSet<Element>} */
let shownBefore = new WeakSet();
/** @type {Set<Element>} By the last step, in document order. */
let openedNow = new Set();
/** @type {Element[]} By all steps since the page was as it loaded. */
let openedEver = [];
/** @type {Element | null} */
let workedControl = null;

/** @type {(element: Element) => boolean} */
export const isOpened = (element) => openedNow.has(element);

export const openedPart = () => ({ first: openedNow.values().next().value, opener: workedControl });

/** A hover or an animation changes styles, and leaves no trace in the DOM. */
function seenBoxes() {
  forgetScenes();
  beginPass();
  return scene().boxes.filter(isSeen);
}

/** @type {(selector: string) => Element | null} */
function elementAtPath(selector) {
  const [outermost, ...inner] = selector.split(" >>> ");
  return inner.reduce((host, step) => host?.shadowRoot?.querySelector(step) ?? null, document.querySelector(outermost));
}

/**
 * Scrolls to the element, and gives a point at which it takes the pointer. It keeps no element alive.
 * @param {string} selector
 */
export function pointOn(selector) {
  const element = elementAtPath(selector);
  for (const block of /** @type {const} */ (["nearest", "center"])) {
    element?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    for (const rect of element?.getClientRects() ?? []) {
      const area = intersect(rect, viewportArea());
      if (element && hasRoom(area) && flatContains(element, topmostElementAt(...centreOf(area)))) return centreOf(area);
    }
  }
  return null;
}

/** @type {(selector: string) => object | null} */
export const describeAt = (selector) => [elementAtPath(selector)].map((element) => element && describe(element))[0];

/** @param {string} selector */
export function areaInView(selector) {
  const [element, focused] = [elementAtPath(selector), deepActiveElement()];
  // Its ring would go when the focus does, and pass for a tooltip.
  if (focused instanceof HTMLElement) focused.blur();
  return element && pointOn(selector) && toRect(element.getBoundingClientRect());
}

/** @param {string} selector Of the control that is about to be worked. */
export function noteShown(selector) {
  shownBefore = new WeakSet(seenBoxes().map(({ element }) => element));
  [openedNow, workedControl] = [new Set(), elementAtPath(selector)];
}

export function focusWorked() {
  if (workedControl instanceof HTMLElement) workedControl.focus();
}

/** Whether there is anything new to read or to use. The control's own arrow or label is nothing new. */
export function hasOpened() {
  const opened = seenBoxes().filter(({ element }) => !shownBefore.has(element));
  const isOwnFace = (/** @type {Box} */ box) =>
    box.control?.element === workedControl && box.style.position !== "absolute";
  const hasContent = (/** @type {Box} */ box) =>
    box.control === box || isPicture(box) || box.block.runs.some(({ owner }) => owner === box);
  if (!opened.some((box) => hasContent(box) && !isOwnFace(box))) return false;
  openedNow = new Set(opened.map(({ element }) => element));
  openedEver = [...openedEver, ...opened.filter((box) => !isOwnFace(box)).map(({ element }) => element)];
  return true;
}

/** @param {number[]} handles */
export const areOpened = (handles) => handles.map((handle) => isOpened(elementOf(handle)));

export function isAllClosed() {
  forgetScenes();
  beginPass();
  const isOpen = openedEver.some((element) => [boxOf(element)].some((box) => box && isSeen(box)));
  if (!isOpen) [openedEver, openedNow] = [[], new Set()];
  return !isOpen && document.querySelector(":modal") === null;
}
