// Scrolls towards an element as a person could: never inside a box that hides its overflow.

import { centreOf, encloses, heightOf, intersect, viewportArea, widthOf } from "../core/area.js";
import { pageScroller } from "../core/clip.js";
import { holdersOf, portOf, STILL, sideLost, viewportOwner, viewThrough } from "../core/reach.js";
import { hides, scrolls } from "../core/style.js";
import { nextFrame } from "../load/turns.js";
import { endOfMotion } from "./motion.js";
import { distortionOf } from "./shapes.js";
import { briefOf } from "./snapshot.js";

/** @import { Area } from "../core/area.js" */
/** @import { Holder } from "../core/reach.js" */
/** @import { Brief } from "./snapshot.js" */

/** @typedef {{ obstacle: string, by?: Brief }} Obstacle */

/** Each scroll may bring in content that moves the target again. */
const MOST_CORRECTIONS = 4;

/** @type {(area: Area) => boolean} */
const isPressable = (area) => widthOf(area) >= 1 && heightOf(area) >= 1;

/** Scrolls towards an area, and can take it all back. */
export class Approach {
  /** @type {Map<Element, [number, number]>} */
  origins = new Map();

  /**
   * @param {Element} element
   * @param {() => Area[]} locate
   */
  constructor(element, locate) {
    const { holders, isPinned } = holdersOf(element);
    this.element = element;
    this.holders = holders;
    this.isPinned = isPinned;
    this.locate = locate;
  }

  /**
   * Scrolls, and lets the page answer: a header may fold, and skipped content is only now laid out.
   * @param {number | null} height With none, what is in view already stays where it is.
   */
  async settleAt(height) {
    const place = () => JSON.stringify(this.locate()[0]);
    for (let turn = 0; turn < MOST_CORRECTIONS; turn++) {
      const before = place();
      this.scroll(height);
      if (place() === before) return;
      await nextFrame();
      await nextFrame();
      await endOfMotion(this.element);
    }
  }

  /** @param {number | null} height */
  scroll(height) {
    for (const holder of this.holders) {
      const { overflowX, overflowY } = holder.style;
      this.scrollOne(holder.element, portOf(holder), [scrolls(overflowX), scrolls(overflowY)], height);
    }
    const { overflowX, overflowY } = getComputedStyle(viewportOwner());
    if (!this.isPinned) this.scrollOne(pageScroller(), viewportArea(), [!hides(overflowX), !hides(overflowY)], height);
  }

  /** @type {(scroller: Element, port: Area, moves: boolean[], height: number | null) => void} */
  scrollOne(scroller, port, [movesX, movesY], height) {
    const [area] = this.locate();
    if (!area || (height === null && encloses(port, area))) return;
    const [x, y] = centreOf(area);
    const isPane = scroller !== pageScroller();
    // A pane may have a sticky column, as the page may have a fixed bar.
    const shiftsX = movesX && (area.left < port.left || area.right > port.right || (isPane && height !== null));
    const { a, b, c, d } = isPane ? distortionOf(scroller) : new DOMMatrix();
    const left = shiftsX ? (x - port.left - widthOf(port) * (height ?? 0.5)) / Math.hypot(a, b) : 0;
    const top = movesY ? (y - port.top - heightOf(port) * (height ?? 0.5)) / Math.hypot(c, d) : 0;
    if (!this.origins.has(scroller)) this.origins.set(scroller, [scroller.scrollLeft, scroller.scrollTop]);
    scroller.scrollBy({ left, top, behavior: "instant" });
  }

  get hasScrolled() {
    return [...this.origins].some(
      ([{ scrollLeft, scrollTop }, [left, top]]) => scrollLeft !== left || scrollTop !== top,
    );
  }

  undo() {
    for (const [scroller, [left, top]] of this.origins) scroller.scrollTo({ left, top, behavior: "instant" });
  }

  /** @returns {Area[] | Obstacle} */
  shown() {
    const [all, view] = [this.locate(), viewThrough(this.holders, viewportArea(), () => STILL)];
    const areas = all.map((area) => intersect(area, view.area)).filter(isPressable);
    if (areas.length > 0) return areas;
    const misses = (/** @type {Holder} */ holder) => !all.some((area) => isPressable(intersect(area, portOf(holder))));
    const holder = this.holders.find(misses) ?? (all[0] && view.by[sideLost(all[0], view.area)]);
    return holder ? { obstacle: "clipped", by: briefOf(holder.element) } : { obstacle: "off_screen" };
  }
}
