// What has come into sight since a control was worked.

import { centreOf, hasRoom, heightOf, intersect, toRect, viewportArea } from "../core/area.js";
import { isOpened, openedNow, setOpened } from "../core/came-up.js";
import { isSeen } from "../core/clip.js";
import { describe, elementOf } from "../core/describe.js";
import { controlsIn, DIALOG, floatingLayerOf, isPicture } from "../core/layering.js";
import { isPlacedByScript } from "../core/popups.js";
import { beginPass, boxOf, forgetScenes, scene } from "../core/scene.js";
import { hides, isOutOfFlow } from "../core/style.js";
import { deepActiveElement, topmostElementAt } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { reaches } from "../drive/aim.js";

/** @import { Box } from "../core/box.js" */

/** @type {WeakSet<Element>} */
let shownBefore = new WeakSet();
/** @type {WeakSet<Element>} Those too that were cut off or parked. */
let renderedBefore = new WeakSet();
/** @type {Element[]} By all steps since the page was as it loaded. */
let openedEver = [];
/** @type {Element | null} */
let workedControl = null;
/** @type {Element[]} Menus and dialogs that came up where nothing of them can be seen. */
let openedUnseen = [];
/** @type {Element[]} What there is to read or use in the last step's. */
let openedContent = [];
let wasLocked = false;
let wasControlSeen = false;
/** @type {Map<Element, { style: string | null, offset: string }>} The layers that a script gave their places. */
let placements = new Map();
let hasDomChanged = false;
const domWatcher = new MutationObserver(() => {
  hasDomChanged = true;
  domWatcher.disconnect();
});

export { isOpened };

export const openedPart = () => ({ first: openedNow.values().next().value, opener: workedControl });

/** A hover or an animation changes styles, and leaves no trace in the DOM. */
export function seenBoxes() {
  forgetScenes();
  beginPass();
  return scene().boxes.filter(isSeen);
}

/** @type {(selector: string) => Element | null} */
export function elementAtPath(selector) {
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
      if (element && hasRoom(area) && reaches(element, topmostElementAt(...centreOf(area)))) return centreOf(area);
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
  renderedBefore = new WeakSet(scene().boxes.flatMap((box) => (box.shown ? box.element : [])));
  setOpened(new Set());
  [workedControl, wasLocked, hasDomChanged] = [elementAtPath(selector), isLocked(), false];
  for (const root of scene().roots)
    domWatcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** Since the control was worked. */
export const hasChanged = () => hasDomChanged;

const isLocked = () => hides(scene().pageOverflow.y) || boxOf(document.body)?.style.position === "fixed";

/** @type {(element: Element | null) => boolean} */
const isElementSeen = (element) => [boxOf(element)].some((box) => box && isSeen(box));

/** @returns {Box[]} */
const openedBoxes = () => [...openedNow].flatMap((element) => boxOf(element) ?? []);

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
  const isNew = (/** @type {Box} */ box) => box.shown && !renderedBefore.has(box.element);
  const content = opened.filter((box) => hasContent(box) && !isOwnFace(box));
  const isLostLayer = (/** @type {Box} */ box) =>
    isNew(box) &&
    isOutOfFlow(box.style) &&
    controlsIn(box).filter(isNew).length > Number(box.style.position !== "fixed");
  const unseen = content.length > 0 ? [] : scene().blocks.filter(isLostLayer);
  if (content.length === 0 && unseen.length === 0) return false;
  // With what came along and cannot be seen, such as the end of a dialog that is too tall.
  const seen = new Set([...opened, ...unseen]);
  setOpened(new Set());
  for (const box of scene().boxes) {
    const cameAlong = !shownBefore.has(box.element) && box.parent && openedNow.has(box.parent.element);
    if (seen.has(box) || cameAlong) openedNow.add(box.element);
  }
  openedEver = [...openedEver, ...opened.filter((box) => !isOwnFace(box)).map(({ element }) => element)];
  openedUnseen = [...openedUnseen, ...unseen.map(({ element }) => element)];
  openedContent = content.map(({ element }) => element);
  wasControlSeen = isElementSeen(workedControl);
  placements = new Map(
    openedBoxes()
      .filter(({ element, style }) => isOutOfFlow(style) && isPlacedByScript(element))
      .map(({ element }) => [element, placementOf(element)]),
  );
  return true;
}

/** @param {Element} layer */
function placementOf(layer) {
  const [own, control] = [layer, workedControl ?? layer].map((element) => element.getBoundingClientRect());
  const isDialog = matches(layer, DIALOG);
  const offset = isDialog ? [innerWidth] : [own.left - control.left, own.top - control.top].map(Math.round);
  return { style: layer.getAttribute("style"), offset: offset.join() };
}

/**
 * After a resize: whether it is as it would be had it been opened now. Its control may be gone at this width, and a
 * script may have closed it, or left it where its control was.
 * @returns {"open" | "not_offered" | "lost"}
 */
export function standing() {
  beginPass();
  if (wasControlSeen && workedControl?.isConnected && !isElementSeen(workedControl)) return "not_offered";
  if (!openedContent.some(isElementSeen) && !openedUnseen.some((element) => boxOf(element)?.shown)) return "lost";
  for (const [layer, then] of placements) {
    const now = placementOf(layer);
    if (now.style === then.style && now.offset !== then.offset) return "lost";
    placements.set(layer, now);
  }
  return "open";
}

/** Whether what came up lies over the page or locks it, and so pushes nothing in it out of sight. */
export function liesOver() {
  beginPass();
  const floats = (/** @type {Box} */ box) =>
    box.lineage().some(({ element, style }) => isOutOfFlow(style) && isOpened(element));
  return (isLocked() && !wasLocked) || openedContent.flatMap((element) => boxOf(element) ?? []).every(floats);
}

/** Whether the screen's height can matter to what came up. */
export function isAfloat() {
  return liesOver() || openedBoxes().some((box) => isOutOfFlow(box.style) || floatingLayerOf(box) !== null);
}

/** @type {(box: Box) => boolean} */
const isScreenPane = (box) => box.innerPlane() === box && Math.abs(heightOf(box.rect) - innerHeight) < 1;

/** @param {number[]} handles Whether each is in something fixed or sticky, or in a pane of the screen's height. */
export const areFloating = (handles) =>
  handles.map((handle) =>
    [boxOf(elementOf(handle))].some((box) => box && (floatingLayerOf(box) || box.lineage().some(isScreenPane))),
  );

/** @param {number[]} handles */
export const areOpened = (handles) => handles.map((handle) => isOpened(elementOf(handle)));

export function isAllClosed() {
  forgetScenes();
  beginPass();
  const isOpen = openedEver.some(isElementSeen) || openedUnseen.some((element) => boxOf(element)?.shown);
  if (!isOpen) {
    [openedEver, openedUnseen, openedContent, placements] = [[], [], [], new Map()];
    setOpened(new Set());
  }
  return !isOpen && scene().roots.every((root) => root.querySelector(":modal") === null);
}
