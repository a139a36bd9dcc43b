// Scrolls the page, or the pane that scrolls in its stead.

import { pageScroller } from "../core/clip.js";
import { holdersOf } from "../core/reach.js";
import { scrolls } from "../core/style.js";
import { elementWithUid } from "./uids.js";

/** @type {(element: Element) => boolean} */
function canScroll(element) {
  const { overflowX, overflowY } = getComputedStyle(element);
  return (
    (scrolls(overflowY) && element.scrollHeight > element.clientHeight) ||
    (scrolls(overflowX) && element.scrollWidth > element.clientWidth)
  );
}

/** In an app whose page never scrolls, it is the pane in the middle. */
function mainScroller() {
  const page = pageScroller();
  const isLocked = [document.documentElement, document.body].some(
    (root) => root && getComputedStyle(root).overflowY === "hidden",
  );
  if (page.scrollHeight > page.clientHeight && !isLocked) return page;
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  return (middle && scrollerAround(middle)) ?? (isLocked ? null : page);
}

/** @type {(element: Element) => Element | undefined} */
const scrollerAround = (element) =>
  [element, ...holdersOf(element).holders.map((holder) => holder.element)].find(canScroll);

/**
 * Scrolls by pixels, or with no amount by most of a screen.
 * @type {(uid: number | null, direction: [number, number], pixels: number | null) => object}
 */
export function scrollPane(uid, [x, y], pixels) {
  const pane = (uid === null ? null : scrollerAround(elementWithUid(uid))) ?? mainScroller();
  const { clientWidth, clientHeight } = pane ?? pageScroller();
  const [left, top] = [x * (pixels ?? clientWidth * 0.8), y * (pixels ?? clientHeight * 0.8)];
  pane?.scrollBy({ left, top, behavior: "instant" });
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight } = pane ?? pageScroller();
  const isRigid = !pane || (x === 0 ? scrollHeight <= clientHeight : scrollWidth <= clientWidth);
  const wheel = isRigid && (x !== 0 || y !== 0) ? [left, top] : null;
  return { x: Math.round(scrollLeft), y: Math.round(scrollTop), max_y: scrollHeight - clientHeight, wheel };
}
