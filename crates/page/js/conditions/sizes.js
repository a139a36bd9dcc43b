// What scripts size or rebuild in answer to a resize. A chart that was fitted to a wide box can hold that box open, and
// so never learn that the window is narrower. No load leaves it so.

import { elementOf } from "../core/describe.js";
import { animate, contains } from "../core/unshadowed.js";

const MAX_NOTED = 200;

/** @type {Map<Element, number>} Those that were given a width, each with the one that the load gave it, or 0. */
const sized = new Map();
/** @type {Set<Element>} Those whose children changed. */
const rebuilt = new Set();
/** @type {Map<Element, Animation>} */
const heldNarrow = new Map();

/** @type {(style: string | null) => number} */
const inlineWidth = (style) => Number(/(?:^|[\s;])width:\s*([\d.]+)px/.exec(style ?? "")?.[1] ?? 0);

/** @param {MutationRecord[]} records */
export function noteReshaping(records) {
  for (const { type, target, attributeName: name, oldValue } of records) {
    if (!(target instanceof Element) || (target instanceof SVGElement && target.ownerSVGElement)) continue;
    if (type === "childList" && rebuilt.size < MAX_NOTED) rebuilt.add(target);
    if (name !== "style" && name !== "width") continue;
    const [old, now] = [oldValue, target.getAttribute(name)].map(name === "style" ? inlineWidth : Number);
    if (!(now > 0) || now === old) continue;
    if (!sized.has(target) && sized.size < MAX_NOTED) sized.set(target, old || 0);
    heldNarrow.get(target)?.cancel();
    heldNarrow.delete(target);
  }
}

/**
 * While the page's listeners measure, what holds a box past the window's edge is no wider than at the load.
 * @param {number} scale The window's width, as a share of that at the load.
 */
export function holdGrownBoxes(scale) {
  const holdsOpen = (/** @type {Element} */ { parentElement: parent }) =>
    parent !== null && parent.getBoundingClientRect().right > innerWidth;
  if (![...sized.keys()].some(holdsOpen)) return;
  for (const [element, atLoad] of sized) {
    if (atLoad === 0 || heldNarrow.has(element)) continue;
    const maxWidth = `${atLoad * Math.min(1, scale ** 2)}px`;
    heldNarrow.set(element, animate(element, [{ maxWidth }, { maxWidth }], { fill: "both" }));
  }
}

/** @returns {boolean} Whether the page had left any of them as they were. */
export function releaseGrownBoxes() {
  const any = heldNarrow.size > 0;
  for (const override of heldNarrow.values()) override.cancel();
  heldNarrow.clear();
  for (const element of [...sized.keys(), ...rebuilt].filter((one) => !one.isConnected)) {
    sized.delete(element);
    rebuilt.delete(element);
  }
  return any;
}

export const reshapedCount = () => sized.size + rebuilt.size;

/** @param {number} node */
export function wasReshaped(node) {
  const element = elementOf(node);
  // Libraries measure by adding something to the body for a moment.
  const isPart = (/** @type {Element} */ one) => !contains(one, document.body);
  return [...sized.keys(), ...rebuilt].filter(isPart).some((one) => contains(one, element) || contains(element, one));
}
