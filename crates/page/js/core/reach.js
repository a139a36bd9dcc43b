// What a person can bring into view. `click` and the layout rules go by this one account of it.

import { beyond, heightOf, SIDES, widthOf } from "./area.js";
import { clips, readStyle, scrolls } from "./style.js";
import { flatParent } from "./tree.js";
import { matches } from "./unshadowed.js";

/** @import { Side } from "../artifacts.js" */
/** @import { Area } from "./area.js" */
/** @import { Style } from "./style.js" */

/**
 * A box that clips or scrolls its content.
 * @typedef {{ element: Element, style: Style }} Holder
 */
/**
 * How much further a scroller can go towards each side.
 * @typedef {Record<Side, number>} Travel
 */
/**
 * What shows of some content, and the holder that ends it on each side. With none, the screen or the page does.
 * @template {Holder} One
 * @typedef {{ area: Area, by: Record<Side, One | null> }} View
 */

/** @type {Travel} */
export const STILL = { left: 0, top: 0, right: 0, bottom: 0 };

/** @type {(element: Element) => Style} */
function styleNow(element) {
  const computed = getComputedStyle(element);
  return readStyle(element, computed, computed.display);
}

/** The element whose overflow is the viewport's. */
export const viewportOwner = () =>
  clips(styleNow(document.documentElement)) ? document.documentElement : (document.body ?? document.documentElement);

/**
 * The boxes that clip or scroll the element, innermost first, and whether it stays put as the page scrolls.
 * @type {(element: Element) => { holders: Holder[], isPinned: boolean }}
 */
export function holdersOf(element) {
  const [holders, owner] = [/** @type {Holder[]} */ ([]), viewportOwner()];
  let { position } = styleNow(element);
  for (let inner = element, outer = flatParent(inner); outer; inner = outer, outer = flatParent(outer)) {
    if (matches(inner, ":modal,:popover-open")) break;
    const style = styleNow(outer);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && !style.holdsFixed) continue;
    position = style.position;
    if (clips(style) && outer !== owner && outer !== document.documentElement) holders.push({ element: outer, style });
  }
  return { holders, isPinned: position === "fixed" };
}

/** @type {(holder: Holder) => Area} */
export function portOf({ element, style }) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [wide, tall] = [style.overflowX === "visible", style.overflowY === "visible"];
  return {
    left: wide ? -Infinity : left,
    right: wide ? Infinity : right,
    top: tall ? -Infinity : top,
    bottom: tall ? Infinity : bottom,
  };
}

/** @type {(scroller: Element, movesX: boolean, movesY: boolean, flow: Element) => Travel} `flow` has its direction. */
export function travelOf(scroller, movesX, movesY, flow) {
  const { direction, display, flexDirection, writingMode } = getComputedStyle(flow);
  const order = display.includes("flex") && flow === scroller ? flexDirection : "";
  const startsRight = (direction === "rtl") !== (order === "row-reverse") || writingMode === "vertical-rl";
  const wide = movesX ? scroller.scrollWidth - scroller.clientWidth : 0;
  const tall = movesY ? scroller.scrollHeight - scroller.clientHeight : 0;
  const left = wide > 0 ? scroller.scrollLeft + (startsRight ? wide : 0) : 0;
  const top = tall > 0 ? scroller.scrollTop + (order === "column-reverse" ? tall : 0) : 0;
  return { left, top, right: wide - left, bottom: tall - top };
}

/** @type {(holder: Holder) => Travel} */
export const travelIn = ({ element, style }) =>
  travelOf(element, scrolls(style.overflowX), scrolls(style.overflowY), element);

/** @type {(area: Area, travel: Travel) => Area} */
export const travelled = (area, { left, top, right, bottom }) => ({
  left: area.left - left,
  top: area.top - top,
  right: area.right + right,
  bottom: area.bottom + bottom,
});

/**
 * Looks in from the `screen`. A scroller brings its content only to as much of its port as shows, so one that runs
 * off the screen never shows its end.
 * @template {Holder} One
 * @param {One[]} holders Innermost first.
 * @param {Area} screen
 * @param {(holder: One) => Travel} travel
 * @returns {View<One>}
 */
export function viewThrough(holders, screen, travel) {
  /** @type {View<One>} */
  const view = { area: { ...screen }, by: { left: null, top: null, right: null, bottom: null } };
  for (const holder of holders.toReversed()) {
    const port = portOf(holder);
    for (const side of SIDES.filter((side) => beyond(view.area, port, side) >= 0)) {
      [view.area[side], view.by[side]] = [port[side], holder];
    }
    if (widthOf(view.area) > 0 && heightOf(view.area) > 0) view.area = travelled(view.area, travel(holder));
  }
  return view;
}

/** @type {(area: Area, shown: Area) => Side} The one past which it lies furthest. */
export const sideLost = (area, shown) =>
  SIDES.reduce((worst, side) => (beyond(area, shown, side) > beyond(area, shown, worst) ? side : worst));
