// One rendered element, with what it inherits from the boxes around it.

import { copyArea, NOWHERE } from "./area.js";
import { passCount } from "./memo.js";
import { clips, px, scrolls } from "./style.js";
import { matches } from "./unshadowed.js";

/** @import { Area } from "./area.js" */
/** @import { Style } from "./style.js" */

const MAX_UNSEEN_OPACITY = 0.02;
/** An inline box that is moved less stays on its line. */
const MAX_NUDGE_PX = 8;

/** @typedef {{ owner: Box, node: Text }} Run */
/**
 * What a box moves with when something scrolls.
 * @typedef {Box | "page" | "fixed"} Plane
 */

const CONTROL =
  "a[href],button,input:not([type=hidden]),select,textarea,summary,[contenteditable=true],[contenteditable='']," +
  "button,link,checkbox,radio,switch,tab,menuitem,menuitemcheckbox,menuitemradio,option,slider,textbox,combobox"
    .split(",")
    .map((role) => `[role=${role}]`)
    .join(",");

export class Box {
  /** @type {Box} The box whose lines its text is in. */
  block = this;
  ariaHidden = false;
  /** @type {Box | null} The control that it is, or is in. */
  control = null;

  /**
   * @param {Element} element
   * @param {Box | null} parent
   * @param {CSSStyleDeclaration} computed
   * @param {Style} style
   * @param {number} index
   */
  constructor(element, parent, computed, style, index) {
    this.element = element;
    this.parent = parent;
    this.computed = computed;
    this.style = style;
    this.index = index;
    /** The index of its last descendant. */
    this.last = index;
    /** @type {Box[]} */
    this.children = [];
    /** @type {Run[]} The text in the lines of this block, its inline descendants' too. */
    this.runs = [];
    const lifted = style.position !== "static" && matches(element, ":modal,:popover-open");
    const above = lifted ? null : parent;
    const container = containingBox(above, style.position);
    /** @type {Box | null} */
    this.container = container;
    this.block = style.inline && parent && !isNudged(style, computed) ? parent.block : this;
    /** @type {Box | null} */
    this.clipper = container && (clips(container.style) ? container : container.clipper);
    /** @type {Box | null} */
    this.mask = style.masked ? this : (above?.mask ?? null);
    /** @type {Box | null} The fixed box that it is, or is in. */
    this.pin = container ? container.pin : style.position === "fixed" ? this : null;
    /** @type {Plane} */
    this.plane = container ? container.innerPlane() : this.pin ? "fixed" : "page";
    /** @type {boolean} */
    this.flipped = style.flipped !== (above?.flipped ?? false);
    const isTurnedAway = this.flipped && computed.backfaceVisibility === "hidden";
    /** @type {number} */
    this.opacity = isTurnedAway ? 0 : style.opacity * (above?.opacity ?? 1);
    /** @type {boolean} */
    this.inert = element.hasAttribute("inert") || (above?.inert ?? false);
    this.ariaHidden = element.getAttribute("aria-hidden") === "true" || (parent?.ariaHidden ?? false);
    this.control = matches(element, CONTROL) ? this : (parent?.control ?? null);
    this.shown = style.visible && this.opacity > MAX_UNSEEN_OPACITY;
    this.measuredIn = 0;
    this.measured = NOWHERE;
  }

  /** @returns {Area} Its border box in this pass. */
  get rect() {
    if (this.measuredIn !== passCount) {
      this.measured = copyArea(this.element.getBoundingClientRect());
      this.measuredIn = passCount;
    }
    return this.measured;
  }

  /** @returns {Plane} */
  innerPlane() {
    return scrolls(this.style.overflowX) || scrolls(this.style.overflowY) ? this : this.plane;
  }

  /** @param {Box} other */
  holds(other) {
    return this.index <= other.index && other.index <= this.last;
  }

  /**
   * Itself and its ancestors, up to but without `stop`.
   * @param {Box | null} stop
   * @returns {Box[]}
   */
  lineage(stop = null) {
    const boxes = [];
    for (let box = /** @type {Box | null} */ (this); box && box !== stop; box = box.parent) boxes.push(box);
    return boxes;
  }
}

/** @type {(parent: Box | null, position: string) => Box | null} */
function containingBox(parent, position) {
  let box = parent;
  if (position === "fixed") while (box && !box.style.holdsFixed) box = box.parent;
  if (position === "absolute") while (box && !box.style.holdsFixed && box.style.position === "static") box = box.parent;
  return box;
}

/**
 * An inline box moved off its line can hit its neighbours, so it counts as a block of its own.
 * @type {(style: Style, computed: CSSStyleDeclaration) => boolean}
 */
const isNudged = (style, computed) =>
  style.position === "relative" && Math.abs(px(computed.top)) + Math.abs(px(computed.left)) > MAX_NUDGE_PX;
