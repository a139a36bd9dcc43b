// Fixed and sticky bars, and the page or pane whose content scrolls past them.

import { heightOf, viewportArea, widthOf } from "./area.js";
import { isSeen, paddingArea, pageScroller } from "./clip.js";
import { isBehindModal, isPopup } from "./layering.js";
import { perPass, perScene } from "./memo.js";
import { scene } from "./scene.js";
import { restoreScroll, scrollAside } from "./scroll.js";
import { hides, scrolls } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Box, Plane } from "./box.js" */
/** @import { Scene } from "./scene.js" */

/**
 * @typedef {object} Scroller
 * @property {Box | "page"} plane
 * @property {Element} element
 */

/** A shadow or a glyph that sticks out gives a box this much to scroll. */
const MAX_IDLE_RANGE_PX = 24;
/** A taller one is a hero or a sidebar. */
const MAX_BAR_SHARE = 0.4;
const MIN_BAR_PX = 16;
const MIN_BAR_WIDTH_SHARE = 0.3;

/** @type {(element: Element) => number} */
export const rangeOf = (element) => element.scrollHeight - element.clientHeight;

/**
 * The nearest plane from this one outwards that a visitor can scroll down.
 * @type {(plane: Plane) => Scroller | null}
 */
export const scrollerOf = perPass((plane) => {
  if (plane === "fixed") return null;
  const element = plane === "page" ? pageScroller() : plane.element;
  const moves = plane === "page" ? !hides(scene().pageOverflow.y) : scrolls(plane.style.overflowY);
  if (moves && rangeOf(element) > MAX_IDLE_RANGE_PX) return { plane, element };
  return plane === "page" ? null : scrollerOf(plane.plane);
});

/** @type {(scroller: Scroller) => Area} */
export const portOf = ({ plane }) => (plane === "page" ? viewportArea() : paddingArea(plane));

/**
 * Runs `look` with the content moved up by `distance`, and with a pane in view. It is given where the port then is.
 * Measurements that last for the pass must not be made inside `look`.
 * @type {<Result>(scroller: Scroller, distance: number, look: (port: Area) => Result) => Result}
 */
export function whileScrolled(scroller, distance, look) {
  const { plane, element } = scroller;
  const port = portOf(scroller);
  const outer = plane === "page" ? null : scrollerOf(plane.plane);
  const gap = outer ? (port.top + port.bottom - portOf(outer).top - portOf(outer).bottom) / 2 : 0;
  const before = element.getBoundingClientRect().top;
  try {
    if (outer) scrollAside(outer.element, outer.element.scrollLeft, outer.element.scrollTop + gap);
    const moved = outer ? element.getBoundingClientRect().top - before : 0;
    scrollAside(element, element.scrollLeft, element.scrollTop + distance);
    return look({ ...port, top: port.top + moved, bottom: port.bottom + moved });
  } finally {
    restoreScroll();
  }
}

/** @type {(built: Scene) => Box[]} */
export const floatingBoxes = perScene((built) =>
  built.boxes.filter((box) => box.shown && (box.style.position === "sticky" || box.pin === box)),
);

/**
 * The bars that the content of this scroller can pass.
 * @type {(scroller: Scroller) => Box[]}
 */
export const barsOf = perPass((scroller) => {
  const port = portOf(scroller);
  return floatingBoxes(scene()).filter((box) => {
    const { rect, plane, pin, element } = box;
    const floatsOverIt = pin === box ? scroller.plane === "page" || !scroller.plane.pin : plane === scroller.plane;
    const isCell = /^t[dh]$/.test(element.localName);
    const isBarSized =
      heightOf(rect) >= MIN_BAR_PX &&
      heightOf(rect) <= heightOf(port) * MAX_BAR_SHARE &&
      (isCell || widthOf(rect) >= widthOf(port) * MIN_BAR_WIDTH_SHARE);
    return floatsOverIt && isBarSized && isSeen(box) && !isPopup(box) && !isBehindModal(box);
  });
});

/**
 * Where its top is while content passes it. No number for one that has no offset.
 * @type {(bar: Box, scroller: Scroller) => number}
 */
export function stuckTopOf({ pin, rect, computed: { top, bottom }, style }, scroller) {
  if (pin && style.position === "fixed") return rect.top;
  const port = portOf(scroller);
  return top === "auto" ? port.bottom - Number.parseFloat(bottom) - heightOf(rect) : port.top + Number.parseFloat(top);
}
