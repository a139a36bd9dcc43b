// Signs that content beyond a clipping edge is out of view by design.

import { beyond, encloses, hasRoom, heightOf, intersect, isHorizontal, viewportArea, widthOf } from "../core/area.js";
import { paddingArea } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { boxesIn, controllerOf, controlWords, isAnimated, namesOf, neighboursOf } from "../core/layering.js";
import { fontSizeOf, isSlanted } from "../core/lines.js";
import { perPass, perScene } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { clips, isOutOfFlow, px } from "../core/style.js";
import { matches } from "../core/unshadowed.js";

/** @import { Intent, Side } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */

/**
 * @typedef {object} Crossing
 * @property {Box} content
 * @property {Box | null} clipper None for the edge of the page.
 * @property {Area} edges
 * @property {Side} side
 * @property {number} px
 * @property {boolean} whole
 */

const SLIDES_NAME = /carousel|slider|slideshow|swiper|slick|splide|glide|flickity|embla|marquee|ticker/i;
const PAGER = /^[‹›«»<>←→❮❯]$|\b(next|prev|previous|scroll (left|right)|slide \d+)\b/i;
const PAGER_NAME = /(\b|_)(next|prev|previous|dots?)(\b|_)/i;
const REVEALER = new RegExp(
  [
    "\\b(read|show|see|view|load|learn) (the )?(\\d+ )?(more|all|full|rest|whole|details)\\b",
    "^\\W*(\\d+ )?more\\W*$",
    "^(expand|continue reading|keep reading|mehr|weiterlesen)\\b",
    "^(voir|lire|afficher|ver|leer) (plus|la suite|más)",
    "^(…|\\.\\.\\.|\\+\\d*)$",
  ].join("|"),
  "i",
);
const MENU_TOGGLE = /^(☰|((open|toggle|show|main) )*(menu|navigation))$/i;
/** Nobody lays content out this far past an edge except to hide it. */
const FAR_AWAY_PX = 2000;

/** @type {(crossing: Crossing) => Intent | null} */
export function intentOf(crossing) {
  const { content, clipper, side, whole } = crossing;
  const between = content.lineage(clipper);
  if (clipper && isHorizontal(side) && showsEllipsis(clipper, content)) return "ellipsis";
  if (clipper && !isHorizontal(side) && isClamped(clipper, between)) return "line_clamp";
  if (content.inert || content.ariaHidden || content.opacity < 0.3 || fontSizeOf(content) >= 96) return "decorative";
  if (isSlanted(content)) return "decorative";
  if (between.some(isAnimated) || clipper?.element.localName === "marquee") return "moving";
  if (isSlides(crossing, between)) return "slides";
  if (whole && isOffstage(crossing, between)) return "offstage";
  if (clipper && hasFade(clipper)) return "fade";
  if (clipper && hasDrawnScrollbar(clipper)) return "scripted_scroll";
  const panel = clipper ?? content.pin;
  return panel && hasToggle(panel, side, clipper !== null) ? "toggle" : null;
}

/**
 * The browser draws an ellipsis only at the end of the clipping block's own lines.
 * @type {(clipper: Box, content: Box) => boolean}
 */
function showsEllipsis(clipper, content) {
  if (clipper.computed.textOverflow === "clip" || /flex|grid/.test(clipper.style.display)) return false;
  return content.lineage(clipper).every(({ style }) => style.inline || style.display.startsWith("inline"));
}

/**
 * A clamp that clips its own lines does not excuse a box further out that cuts what is left.
 * @type {(clipper: Box, between: Box[]) => boolean}
 */
function isClamped(clipper, between) {
  const clamps = (/** @type {Box} */ { computed }) => px(computed.getPropertyValue("-webkit-line-clamp")) > 0;
  const drawsEllipsis = pseudosOf(clipper).some(({ computed }) => /…|\.\.\./.test(computed.content));
  return drawsEllipsis || clamps(clipper) || between.some((box) => clamps(box) && !clips(box.style));
}

/** @type {(box: Box) => boolean} */
export const hasFade = perPass((box) => {
  const layers = [
    ...pseudosOf(box).filter(isOutOfFlow),
    ...[...box.children, ...neighboursOf(box)].filter((other) => isOutOfFlow(other.style) && other.runs.length === 0),
  ];
  const fadesOut = /gradient\(.*(rgba\([^)]*, 0\)|\/ 0\))/;
  return box.computed.maskImage !== "none" || layers.some(({ computed }) => fadesOut.test(computed.backgroundImage));
});

/**
 * Scrollbar libraries hide the overflow, scroll it by script, and draw a bar of their own.
 * @type {(box: Box) => boolean}
 */
const hasDrawnScrollbar = perPass(({ element }) =>
  [...element.querySelectorAll(":scope > *"), element.nextElementSibling].some(
    (near) =>
      near &&
      /scroll.*(bar|rail|thumb|track)|rail-[xy]/i.test(namesOf(near)) &&
      getComputedStyle(near).position === "absolute",
  ),
);

/**
 * The controls in the box and right beside it, where its own buttons would be.
 * @type {(box: Box) => Box[]}
 */
const controlsAround = perScene((box) => {
  const wrapper = box.parent && box.parent.children.length === 1 ? box.parent : null;
  const beside = [...neighboursOf(box), ...(wrapper ? neighboursOf(wrapper) : [])];
  const kindOf = (/** @type {Box} */ { element }) => element.getAttribute("class") ?? "";
  const isTwin = (/** @type {Box} */ other) => kindOf(box) !== "" && kindOf(other) === kindOf(box);
  const small = beside.filter((other) => other.last - other.index < 20 && !isTwin(other));
  const isClickable = (/** @type {Box} */ inner) =>
    inner.control === inner || matches(inner.element, "label[for],[onclick]");
  return [box, ...small].flatMap(boxesIn).filter((inner) => inner.shown && isClickable(inner));
});

/** @type {(clipper: Box) => Box[]} */
const pagersOf = perScene((clipper) =>
  controlsAround(clipper).filter((box) => PAGER.test(controlWords(box)) || PAGER_NAME.test(namesOf(box.element))),
);

/** @type {(panel: Box, side: Side, clips: boolean) => boolean} */
function hasToggle(panel, side, clips) {
  const { element, computed } = panel;
  const grows = isHorizontal(side) ? /width/ : /height|rows/;
  if (clips && px(computed.transitionDuration) > 0 && grows.test(computed.transitionProperty)) return true;
  const opener = controllerOf(element);
  if (opener) return opener.getAttribute("aria-expanded") !== "true";
  if (element.getAttribute("aria-expanded") === "false") return true;
  if (isHorizontal(side)) return false;
  return controlsAround(panel).some((control) => {
    const words = controlWords(control);
    if (matches(control.element, "[aria-controls]") && !panel.holds(control)) return false;
    if (panel.holds(control)) {
      return control.rect.bottom <= panel.rect.bottom + 1 && (REVEALER.test(words) || MENU_TOGGLE.test(words));
    }
    const gap = Math.max(control.rect.top - panel.rect.bottom, panel.rect.top - control.rect.bottom);
    const isCollapsed = matches(control.element, "[aria-expanded=false]:not([aria-haspopup])");
    return gap <= 64 && (isCollapsed || (control.index > panel.index && REVEALER.test(words)));
  });
}

/** @type {(box: Box) => boolean} */
const isDeclaredSlides = perScene(
  ({ element }) =>
    /carousel|slide/i.test(element.getAttribute("aria-roledescription") ?? "") ||
    (element !== document.body && SLIDES_NAME.test(namesOf(element))),
);

/** @type {(crossing: Crossing, between: Box[]) => boolean} */
function isSlides({ clipper, side, whole }, between) {
  const around = clipper ? [...between, ...clipper.lineage().slice(0, 3)] : between;
  const along = isHorizontal(side) ? widthOf : heightOf;
  const stage = clipper ? paddingArea(clipper) : viewportArea();
  /** One of several boxes of a size, lined up along the axis that is cut. */
  const slide = between.findLast((box) => {
    const alike = box.parent?.children.filter((other) => Math.abs(along(other.rect) - along(box.rect)) < 2) ?? [];
    const start = isHorizontal(side) ? "left" : "top";
    return (
      !box.style.inline && alike.some((other) => Math.abs(other.rect[start] - box.rect[start]) >= along(box.rect) - 2)
    );
  });
  // What sticks out of the slide on show is as lost as anywhere else.
  if (slide && encloses(stage, slide.rect)) return false;
  if (clipper && (clipper.element.scrollLeft !== 0 || clipper.element.scrollTop !== 0)) return true;
  if (between.some(({ style }) => style.display === "table") && !around.some(isDeclaredSlides)) return false;
  // The arrows of a strip are not on the strip.
  const pagers = isHorizontal(side) && clipper ? pagersOf(clipper) : [];
  if (pagers.some((box) => !between.at(-1)?.holds(box) || isOutOfFlow(box.style))) return true;
  if (!slide) return false;
  const across = isHorizontal(side) ? heightOf : widthOf;
  const fillsStage = along(slide.rect) >= along(stage) * 0.88 && along(slide.rect) <= along(stage) + 2;
  // Cards in a plain row often have a transition too, for hovering. A track has it on their parent.
  const isOnTrack = slide
    .lineage(clipper)
    .some(
      (box) => box.style.transformed || (box !== slide && /transform|translate/.test(box.computed.transitionProperty)),
    );
  const fillsAcross = across(slide.rect) >= across(stage) * 0.8;
  const isFullSlide = fillsStage && (clipper && isHorizontal(side) ? true : fillsAcross && (isOnTrack || !clipper));
  return isFullSlide || ((whole || isHorizontal(side)) && (isOnTrack || around.some(isDeclaredSlides)));
}

/**
 * Put out of sight, as opposed to pushed there by the content before it.
 * @type {(crossing: Crossing, between: Box[]) => boolean}
 */
function isOffstage({ content, clipper, edges, side }, between) {
  const isBeforeStart = side === "top" || side === (content.computed.direction === "rtl" ? "right" : "left");
  if (isBeforeStart || Math.abs(px(content.block.computed.textIndent)) > 50) return true;
  if (clipper && isCollapsed(clipper)) return true;
  return between.some((box) => {
    const { style, computed, rect } = box;
    const size = isHorizontal(side) ? widthOf(rect) : heightOf(rect);
    if (isMovedTowards(box, side) || px(computed.getPropertyValue(`margin-${side}`)) <= 1 - Math.max(size, 9))
      return true;
    const isPlaced =
      isOutOfFlow(style) || (style.position === "relative" && px(computed.left) + px(computed.top) !== 0);
    if (!isPlaced) return false;
    if (hasRoom(intersect(rect, edges))) return px(computed.transitionDuration) > 0;
    return px(computed.transitionDuration) > 0 || !isStranded(box, side, beyond(rect, edges, side) - size);
  });
}

/**
 * A transform that only centres a box, or gives it a layer, has not put it away.
 * @type {(box: Box, side: Side) => boolean}
 */
function isMovedTowards({ style, computed }, side) {
  if (!style.transformed) return false;
  const { a, d, e, f } = new DOMMatrix(computed.transform);
  const [x, y = "0"] = computed.translate.split(" ");
  const shift = isHorizontal(side) ? e + px(x) : f + px(y);
  const isTurned = a !== 1 || d !== 1 || computed.scale !== "none" || computed.rotate !== "none";
  return isTurned || computed.translate.includes("calc") || (side === "left" || side === "top" ? shift < 0 : shift > 0);
}

/**
 * Left behind at an offset in pixels that suits a wider page. A drawer waits right at the edge, or far off.
 * @type {(box: Box, side: Side, gap: number) => boolean}
 */
function isStranded({ element, style }, side, gap) {
  if (side !== "right" || style.position === "fixed" || gap < 24 || gap > FAR_AWAY_PX) return false;
  const [offset] = declaredValues(element, ["left"]);
  return offset.endsWith("px") && px(offset) % innerWidth !== 0 && !controllerOf(element);
}

/** @type {(clipper: Box) => boolean} */
function isCollapsed(clipper) {
  const { computed } = clipper;
  const inner = paddingArea(clipper);
  return (
    heightOf(inner) - px(computed.paddingTop) - px(computed.paddingBottom) < 2 ||
    widthOf(inner) - px(computed.paddingLeft) - px(computed.paddingRight) < 2
  );
}
