import { alphaOf } from "./color.js";

/**
 * The computed values that decide how a box is placed and clipped. None changes with the width
 * unless a media or container query does, so a scene keeps them from one width to the next.
 * @typedef {object} Style
 * @property {string} display
 * @property {string} position
 * @property {boolean} inline It flows in its parent's lines and has no box of its own.
 * @property {boolean} visible
 * @property {number} opacity
 * @property {string} overflowX
 * @property {string} overflowY
 * @property {boolean} transformed
 * @property {boolean} flipped Its transform turns its back to the viewer.
 * @property {boolean} holdsFixed It is the containing block of fixed descendants too.
 * @property {boolean} masked It has a `clip` or a `clip-path`.
 * @property {string} background
 * @property {boolean} hasImage
 */

export const REPLACED = new Set(
  "img svg video canvas iframe frame object embed input select textarea progress meter audio".split(" "),
);

/** @type {(element: Element, computed: CSSStyleDeclaration, display: string) => Style} */
export function readStyle(element, computed, display) {
  const boxless = display === "contents";
  const position = boxless ? "static" : computed.position;
  // Firefox calls the text of a drawing inline, though each has its own place.
  const hasOwnBox = REPLACED.has(element.localName) || element instanceof SVGTextElement;
  const inline = boxless || ((display === "inline" || display === "ruby") && !hasOwnBox);
  /** @type {Style} */
  const style = {
    display,
    position,
    inline,
    visible: computed.visibility === "visible",
    opacity: boxless ? 1 : Number(computed.opacity),
    overflowX: "visible",
    overflowY: "visible",
    transformed: false,
    flipped: false,
    holdsFixed: false,
    masked: false,
    background: boxless ? "rgba(0, 0, 0, 0)" : computed.backgroundColor,
    hasImage: !boxless && computed.backgroundImage !== "none",
  };
  if (inline) return style;
  const contained = /paint|strict|content/.test(computed.contain);
  const [x, y = x] = computed.overflow.split(" ");
  if (!/^table-(row|header|footer|column)/.test(display)) {
    style.overflowX = contained && x === "visible" ? "clip" : x;
    style.overflowY = contained && y === "visible" ? "clip" : y;
  }
  style.transformed =
    computed.transform !== "none" ||
    computed.translate !== "none" ||
    computed.scale !== "none" ||
    computed.rotate !== "none";
  style.flipped = style.transformed && new DOMMatrix(computed.transform).m33 < 0;
  style.holdsFixed = style.transformed || contained || trapIn(element, computed) !== undefined;
  style.masked = computed.clipPath !== "none" || (isOutOfFlow(style) && computed.getPropertyValue("clip") !== "auto");
  return style;
}

/**
 * The property, other than a transform, that makes it the containing block of what is fixed.
 * @type {(element: Element, computed: CSSStyleDeclaration) => string | undefined}
 */
export function trapIn(element, computed) {
  const isSet = (/** @type {string | undefined} */ value) => Boolean(value) && value !== "none";
  const { willChange } = computed;
  // Filters on the root trap nothing.
  if (element !== document.documentElement) {
    if (isSet(computed.filter)) return "filter";
    if (isSet(computed.backdropFilter)) return "backdrop-filter";
    if (willChange.includes("filter")) return "will-change";
  }
  if (willChange !== "auto" && /transform\b(?!-)|translate|scale|rotate|perspective|contain\b/.test(willChange))
    return "will-change";
  if (isSet(computed.perspective)) return "perspective";
  if (/layout|paint|strict|content/.test(computed.contain)) return "contain";
  return computed.transformStyle === "preserve-3d" ? "transform-style" : undefined;
}

/** @type {(style: { position: string }) => boolean} */
export const isOutOfFlow = ({ position }) => position === "absolute" || position === "fixed";

/** @type {(overflow: string) => boolean} */
export const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";

/** @type {(overflow: string) => boolean} */
export const hides = (overflow) => overflow === "hidden" || overflow === "clip";

/** @type {(style: Style) => boolean} */
export const clips = (style) => style.overflowX !== "visible" || style.overflowY !== "visible";

/** @type {(style: Style) => boolean} */
export const hasBackground = (style) => style.hasImage || alphaOf(style.background) > 0;

/** @type {(value: string) => number} */
export const px = (value) => Number.parseFloat(value) || 0;

/** @type {(computed: CSSStyleDeclaration) => string} The properties that change gradually. */
export const timedTransitions = ({ transitionDuration, transitionProperty }) =>
  px(transitionDuration) > 0 ? transitionProperty : "";
