// Where a finding's element was, and what a later load has in that place.

import { centreOf, fillsViewport, hasRoom, viewportArea } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { elementOf, pathTo } from "../core/describe.js";
import { boxesIn, isBehindModal, isPicture, paintsAnything } from "../core/layering.js";
import { beginSweepPass, boxOf, scene } from "../core/scene.js";
import { flatClosest, flatParent, leadingText, topmostElementAt } from "../core/tree.js";
import { isInModalAside } from "../load/modals.js";

/** @import { Box } from "../core/box.js" */
/** @typedef {{ parent: string, tag: string, words: string }} Whereabouts */
/** @typedef {"shown" | "hidden" | "out_of_sight" | "covered" | "gone" | "unseen"} Presence */

const MAX_PLACE_WORDS = 40;
const FAILURE_WORDS =
  /something went wrong|(could not|couldn.t|failed to|unable to) (load|fetch)|an error (has )?occurred/i;

/** @type {(handles: number[]) => (Whereabouts | null)[]} */
export const placesOf = (handles) =>
  handles.map((handle) => {
    try {
      const element = elementOf(handle);
      const [parent, words] = [flatParent(element), leadingText(element, MAX_PLACE_WORDS)];
      return parent && { parent: pathTo(parent).toWellFormed(), tag: element.localName, words };
    } catch {
      // It has left the page.
      return null;
    }
  });

/**
 * Follows the selector through shadow roots and same-origin frames. Undefined if another origin is in the way.
 * @type {(selector: string) => Element | null | undefined}
 */
function followSelector(selector) {
  /** @type {Document | ShadowRoot | null} */
  let root = document;
  /** @type {Element | null} */
  let element = null;
  for (const step of selector.split(" >>> ")) {
    if (!root) return element && "contentDocument" in element && boxOf(element) ? undefined : null;
    element = root.querySelector(step);
    if (!element) return null;
    root = "contentDocument" in element ? /** @type {Document | null} */ (element.contentDocument) : element.shadowRoot;
  }
  return element;
}

/** @type {(box: Box) => boolean} */
function liesUnderLayer(box) {
  const layer = boxOf(topmostElementAt(...centreOf(viewportArea())))?.pin;
  const isWhole = layer && fillsViewport(layer.rect);
  const isOver = isWhole && !box.pin && !box.holds(layer) && !layer.computed.zIndex.startsWith("-");
  return Boolean(isOver && paintsAnything(layer)) || (isBehindModal(box) && !box.holds(layer ?? scene().boxes[0]));
}

/** @type {(element: Element) => Presence} */
function presenceOfElement(element) {
  if (isInModalAside(element)) return "shown";
  const box = boxOf(element);
  const style = getComputedStyle(element);
  if (style.display !== "contents" && !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
    return "hidden";
  }
  if (box && liesUnderLayer(box)) return "covered";
  const isClear =
    alphaOf(style.getPropertyValue("-webkit-text-fill-color")) === 0 && !style.backgroundClip.includes("text");
  const isErased =
    element.textContent?.trim() && (isClear || style.fontSize === "0px") && element.childElementCount === 0;
  const isOutOfSight = box && hasRoom(box.rect) && !boxesIn(box).slice(0, 200).some(isSeen);
  return isErased ? "hidden" : isOutOfSight ? "out_of_sight" : "shown";
}

/** @type {(selector: string, place: Whereabouts | null) => Presence} */
export function presenceOf(selector, place) {
  beginSweepPass();
  const bySelector = followSelector(selector);
  if (bySelector === undefined) return "shown";
  // An edit may have renamed its class, or its parent's.
  const isSame = (/** @type {Box} */ { element }) =>
    element.localName === place?.tag && leadingText(element, MAX_PLACE_WORDS) === place.words;
  const element = bySelector ?? (place?.words ? scene().boxes.find(isSame)?.element : null);
  if (element) return presenceOfElement(element);
  const parent = place ? followSelector(place.parent) : document.body;
  if (parent && isInModalAside(parent)) return "gone";
  const box = boxOf(parent);
  const isContent = (/** @type {Box} */ inner) =>
    (inner.runs.length > 0 || isPicture(inner) || inner.control) && isSeen(inner);
  if (box && liesUnderLayer(box)) return "covered";
  const around = box ? boxesIn(box.block).filter(isContent) : [];
  const isError = (/** @type {Box} */ { element, runs }) =>
    flatClosest(element, "[role=alert]") !== null || runs.some(({ node }) => FAILURE_WORDS.test(node.data));
  return parent === document.head || (around.length > 0 && !around.some(isError)) ? "gone" : "unseen";
}
