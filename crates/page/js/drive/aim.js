// Finds the point at which a person could press an element, or what keeps them from it.

import { heightOf, shifted, widthOf } from "../core/area.js";
import { flatClosest, flatContains, flatParent, stackAt, topmostElementAt } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { Approach } from "./approach.js";
import { endOfMotion } from "./motion.js";
import { boxesOf, isOnDisplay } from "./rendered.js";
import { fieldLabels, isDisabled } from "./semantics.js";
import { imageOfArea, pointOfFrame } from "./shapes.js";
import { briefOf } from "./snapshot.js";
import { elementWithUid, liveElement } from "./uids.js";

/** @import { Obstacle } from "./approach.js" */

/** @typedef {{ x: number, y: number, scrolled: boolean } | Obstacle} Aimed */
/** @typedef {{ needs_enabled?: boolean, forces?: boolean, is_for_typing?: boolean }} Aim */

const NATIVE_CONTROL = "a[href],button,input,select,textarea";
const ANY_CONTROL = `${NATIVE_CONTROL},summary,[onclick],[role=button],[role=link],[role=checkbox],[role=switch],[role=menuitem]`;
/** Shares of a box's width and height: its middle first, then around it. */
const AIM_POINTS = [0.5, 0.15, 0.85].flatMap((y) => [0.5, 0.15, 0.85].map((x) => [x, y]));
/** Where in the viewport to put the element, to get it out from under a fixed bar. */
const AIM_HEIGHTS = [0.5, 0.85, 0.15];

/**
 * A hit test names the host for its own text, though a slot shows that inside the target.
 * @type {(host: Element, target: Element) => boolean}
 */
const slotsTextInto = (host, target) =>
  host.shadowRoot !== null &&
  [...host.childNodes].some(
    (node) => node instanceof Text && node.data.trim() && flatContains(target, node.assignedSlot),
  );

/**
 * Whether a press on `hit` counts as one on `target`.
 * @type {(target: Element, hit: Element | null) => boolean}
 */
export function reaches(target, hit) {
  if (!hit) return false;
  if (flatContains(target, hit) || slotsTextInto(hit, target)) return true;
  const control = flatClosest(hit, `label,${NATIVE_CONTROL}`);
  if (control instanceof HTMLLabelElement) return control.control === target || flatContains(control, target);
  if (target instanceof HTMLLabelElement && target.control === hit) return true;
  // An icon that lets presses through to its button.
  return control !== null && flatContains(control, target) && flatContains(hit, target);
}

/**
 * The whole banner or dialog, not the word in it that lies over the target.
 * @type {(hit: Element, target: Element) => Element}
 */
export function coverAround(hit, target) {
  let cover = hit;
  for (let node = /** @type {Element | null} */ (hit); node && !flatContains(node, target); node = flatParent(node)) {
    if (/^(fixed|absolute|sticky)$/.test(getComputedStyle(node).position)) cover = node;
  }
  return cover;
}

/** @type {(target: Element, x: number, y: number) => Obstacle} */
function obstacleAt(target, x, y) {
  const hit = topmostElementAt(x, y);
  if (!stackAt(x, y).some((element) => flatContains(target, element))) {
    const modal = [...document.querySelectorAll("dialog:modal")].findLast((open) => !flatContains(open, target));
    if (modal && !flatClosest(target, "dialog:modal")) return { obstacle: "covered", by: briefOf(modal) };
    for (let node = /** @type {Element | null} */ (target); node; node = flatParent(node)) {
      const { clipPath, clip, contain } = getComputedStyle(node);
      const hasClip = clipPath !== "none" || clip !== "auto" || /paint|content|strict/.test(contain);
      if (hasClip && !stackAt(x, y).includes(node)) return { obstacle: "clipped", by: briefOf(node) };
    }
    const isInert = flatClosest(target, "[inert]") || getComputedStyle(target).pointerEvents === "none";
    if (isInert && (!hit || flatContains(hit, target))) return { obstacle: "inert" };
  }
  return hit ? { obstacle: "covered", by: briefOf(coverAround(hit, target)) } : { obstacle: "off_screen" };
}

/**
 * A card's middle may hold a button of its own, which would take the press.
 * @type {(target: Element, hit: Element | null) => boolean}
 */
function isOnInnerControl(target, hit) {
  const control = hit && flatClosest(hit, ANY_CONTROL);
  return control !== null && control !== target && flatContains(target, control);
}

/**
 * A placeholder or a floating caption, drawn over a field from within the field's own wrapper.
 * @type {(field: Element, hit: Element | null) => boolean}
 */
function isTrimOf(field, hit) {
  let wrapper = hit;
  while (wrapper && !flatContains(wrapper, field)) wrapper = flatParent(wrapper);
  if (!hit || !wrapper || matches(wrapper, "html,body") || flatClosest(hit, NATIVE_CONTROL)) return false;
  const isSnug = wrapper.getBoundingClientRect().height <= field.getBoundingClientRect().height + 48;
  return isSnug && getComputedStyle(coverAround(hit, field)).position !== "fixed";
}

/** @type {(target: Element, approach: Approach, aim: Aim) => Promise<Aimed>} */
async function aimWith(target, approach, { forces, is_for_typing }) {
  /** @type {Obstacle | null} */
  let first = null;
  for (const height of [null, ...AIM_HEIGHTS]) {
    await approach.settleAt(height);
    if (!target.isConnected) return { obstacle: "gone" };
    const areas = approach.shown();
    if (!Array.isArray(areas)) {
      first ??= areas;
      break;
    }
    const points = areas.flatMap((area) =>
      AIM_POINTS.map(([x, y]) => [area.left + widthOf(area) * x, area.top + heightOf(area) * y]),
    );
    /** @type {(test: (hit: Element | null) => boolean) => number[] | undefined} */
    const pointWhere = (test) => points.find(([x, y]) => test(topmostElementAt(x, y)));
    const [x, y] =
      pointWhere((hit) => reaches(target, hit) && !isOnInnerControl(target, hit)) ??
      pointWhere((hit) => reaches(target, hit) || (is_for_typing === true && isTrimOf(target, hit))) ??
      [];
    if (x !== undefined) return { x, y, scrolled: approach.hasScrolled };
    if (forces) return { x: points[0][0], y: points[0][1], scrolled: approach.hasScrolled };
    first ??= obstacleAt(target, points[0][0], points[0][1]);
  }
  approach.undo();
  return first ?? { obstacle: "off_screen" };
}

/** @type {(uid: number, aim: Aim) => Promise<Aimed>} */
export async function aimAt(uid, aim) {
  const target = liveElement(uid);
  if (target) await endOfMotion(target);
  if (!target?.isConnected) return { obstacle: "gone" };
  if (aim.needs_enabled && isDisabled(target)) return { obstacle: "disabled" };
  /** @type {Aimed | null} */
  let refusal = null;
  // A restyled checkbox is hidden or tiny, and is pressed through its label.
  const labels = matches(target, "input:is([type=checkbox],[type=radio],[type=file])") ? fieldLabels(target) : [];
  for (const face of [target, ...labels].filter(isOnDisplay)) {
    const aimed = await aimWith(target, new Approach(imageOfArea(face) ?? face, () => boxesOf(face)), aim);
    if (!("obstacle" in aimed)) return aimed;
    refusal ??= aimed;
  }
  return refusal ?? hiddenBy(target);
}

/** @type {(target: Element) => Obstacle} */
function hiddenBy(target) {
  let hider = target;
  for (let node = flatParent(target); node; node = flatParent(node)) {
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility !== "visible" || matches(node, "details:not([open])")) hider = node;
  }
  return hider === target ? { obstacle: "hidden" } : { obstacle: "hidden", by: briefOf(hider) };
}

/**
 * Carries a point of a frame's viewport out into this document's.
 * @type {(uid: number, x: number, y: number) => Promise<Aimed>}
 */
export function aimThroughFrame(uid, x, y) {
  const frame = /** @type {HTMLElement} */ (elementWithUid(uid));
  const spot = () => [shifted({ left: -1, top: -1, right: 1, bottom: 1 }, ...pointOfFrame(frame, x, y))];
  return aimWith(frame, new Approach(frame, spot), {});
}

/**
 * Brings an element into view, whether or not something lies over it.
 * @type {(uid: number) => Promise<Obstacle | null>}
 */
export async function scrollToElement(uid) {
  const element = elementWithUid(uid);
  if (!isOnDisplay(element)) return hiddenBy(element);
  const approach = new Approach(element, () => boxesOf(element));
  await approach.settleAt(0.5);
  const areas = approach.shown();
  return Array.isArray(areas) ? null : areas;
}
