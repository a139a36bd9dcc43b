// What the last step of exploring brought up.

/** @import { Box } from "./box.js" */

/** @type {Set<Element>} In document order. */
export let openedNow = new Set();

/** @param {Set<Element>} elements */
export function setOpened(elements) {
  openedNow = elements;
}

/** @type {(element: Element) => boolean} */
export const isOpened = (element) => openedNow.has(element);

/** @type {(box: Box) => boolean} It is the outermost box of that, or all that a wrapper holds. */
export const cameUp = ({ element, parent }) =>
  isOpened(element) && parent !== null && (!isOpened(parent.element) || parent.children.length === 1);
