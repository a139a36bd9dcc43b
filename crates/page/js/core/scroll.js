// Scrolling as a person could do it: never inside a box that hides its overflow.

import { centreOf, viewportArea } from "./area.js";
import { pageScroller } from "./clip.js";
import { scene } from "./scene.js";
import { hides, scrolls } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Plane } from "./box.js" */

/** @type {Map<Element, [number, number]>} */
const scrolledFrom = new Map();

/** @type {(element: Element, left: number, top: number) => void} */
export function scrollAside(element, left, top) {
  if (!scrolledFrom.has(element)) scrolledFrom.set(element, [element.scrollLeft, element.scrollTop]);
  element.scrollTo({ left, top, behavior: "instant" });
}

export function restoreScroll() {
  for (const [element, [left, top]] of scrolledFrom) element.scrollTo({ left, top, behavior: "instant" });
  scrolledFrom.clear();
}

/**
 * Scrolls every plane from `plane` outwards until what `locate` measures is at `height`
 * (0 top, 1 bottom) of each.
 * @type {(plane: Plane, locate: () => Area, height: number) => void}
 */
export function bringIntoView(plane, locate, height) {
  for (let current = plane; current !== "fixed"; current = current === "page" ? "fixed" : current.plane) {
    const element = current === "page" ? pageScroller() : current.element;
    const port = current === "page" ? viewportArea() : element.getBoundingClientRect();
    const { x, y } = scene().pageOverflow;
    const movesX = current === "page" ? !hides(x) : scrolls(current.style.overflowX);
    const movesY = current === "page" ? !hides(y) : scrolls(current.style.overflowY);
    const [atX, atY] = centreOf(locate());
    const dx = movesX && (atX < port.left || atX > port.right) ? atX - centreOf(port)[0] : 0;
    const dy = movesY ? atY - (port.top + (port.bottom - port.top) * height) : 0;
    scrollAside(element, element.scrollLeft + dx, element.scrollTop + dy);
  }
}

/**
 * Runs `look` with the thing in view, and scrolls back before the page can notice.
 * Measurements that last for the pass must not be made inside `look`.
 * @type {<Result>(plane: Plane, locate: () => Area, height: number, look: () => Result) => Result}
 */
export function whileInView(plane, locate, height, look) {
  try {
    bringIntoView(plane, locate, height);
    return look();
  } finally {
    restoreScroll();
  }
}
