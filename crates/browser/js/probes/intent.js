// Signs that content beyond a clipping edge is out of view by design.

import { hasRoom, heightOf, intersect, isHorizontal, viewportArea, widthOf } from "../core/area.js";
import { paddingArea } from "../core/clip.js";
import { controllerOf, controlsIn, controlWords, isAnimated, namesOf } from "../core/layering.js";
import { fontSizeOf } from "../core/lines.js";
import { pseudosOf } from "../core/pseudo.js";
import { perPass } from "../core/scene.js";
import { isOutOfFlow, px } from "../core/style.js";

/** @import { Area, Side } from "../core/area.js" */
/** @import { Box } from "../core/scene.js" */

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
const PAGER = /^[‹›«»<>←→❮❯]$|\b(next|prev|previous|scroll (left|right))\b/i;
const REVEALER = /\b(more|expand|show|full|continue|all|details|mehr|plus|más)\b|^(…|\.\.\.|\+)$/i;

/** @type {(crossing: Crossing) => string | null} */
export function intentOf(crossing) {
  const { content, clipper, side, whole } = crossing;
  const between = content.lineage(clipper);
  if (clipper && isHorizontal(side) && showsEllipsis(clipper, content)) return "ellipsis";
  if (clipper && !isHorizontal(side) && isClamped([...between, clipper])) return "line_clamp";
  if (content.inert || content.ariaHidden || content.opacity < 0.3 || fontSizeOf(content) >= 96) return "decorative";
  if (between.some(isAnimated) || clipper?.element.localName === "marquee") return "moving";
  if (isSlides(crossing, between)) return "slides";
  if (whole && isOffstage(crossing, between)) return "offstage";
  if (clipper && hasFade(clipper)) return "fade";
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

/** @type {(boxes: Box[]) => boolean} */
const isClamped = (boxes) => boxes.some(({ computed }) => px(computed.getPropertyValue("-webkit-line-clamp")) > 0);

/** @type {(box: Box) => boolean} */
const hasFade = perPass((box) => {
  const layers = [
    ...pseudosOf(box).filter(isOutOfFlow),
    ...[...box.children, ...neighboursOf(box)].filter((other) => isOutOfFlow(other.style) && other.runs.length === 0),
  ];
  const fadesOut = /gradient\(.*(rgba\([^)]*, 0\)|\/ 0\))/;
  return box.computed.maskImage !== "none" || layers.some(({ computed }) => fadesOut.test(computed.backgroundImage));
});

/** @type {(box: Box) => Box[]} */
function neighboursOf(box) {
  const siblings = box.parent?.children ?? [];
  const at = siblings.indexOf(box);
  return siblings.slice(Math.max(0, at - 2), at + 3).filter((other) => other !== box);
}

/**
 * The controls in the box and right beside it, where its own buttons would be.
 * @type {(box: Box) => Box[]}
 */
const controlsAround = perPass((box) => {
  const wrapper = box.parent && box.parent.children.length <= 2 ? box.parent : null;
  const beside = [...neighboursOf(box), ...(wrapper ? neighboursOf(wrapper) : [])];
  const small = beside.filter(
    (other) => other.last - other.index < 20 && namesOf(other.element) !== namesOf(box.element),
  );
  const bare = beside.filter((other) => other.control === other);
  return [...bare, ...[box, ...small].flatMap(controlsIn)].filter((control) => control.shown);
});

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
    const isCutItself = panel.holds(control) && control.rect.bottom > panel.rect.bottom;
    const isCollapsed = control.element.getAttribute("aria-expanded") === "false" && !panel.holds(control);
    return !isCutItself && (isCollapsed || REVEALER.test(controlWords(control)));
  });
}

/** @type {(crossing: Crossing, between: Box[]) => boolean} */
function isSlides({ clipper, side, whole }, between) {
  const around = clipper ? [...between, ...clipper.lineage().slice(0, 3)] : between;
  const isDeclared = (/** @type {Box} */ { element }) =>
    /carousel|slide/i.test(element.getAttribute("aria-roledescription") ?? "") ||
    (element !== document.body && SLIDES_NAME.test(namesOf(element)));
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
  if (clipper && (clipper.element.scrollLeft !== 0 || clipper.element.scrollTop !== 0)) return true;
  if (isHorizontal(side) && clipper && controlsAround(clipper).some((box) => PAGER.test(controlWords(box)))) {
    if (!between.some(({ style }) => style.display === "table")) return true;
  }
  if (!slide) return false;
  const across = isHorizontal(side) ? heightOf : widthOf;
  const fillsStage = along(slide.rect) >= along(stage) * 0.8 && along(slide.rect) <= along(stage) + 2;
  const isOnTrack = slide
    .lineage(clipper)
    .some((box) => box.style.transformed || /transform/.test(box.computed.transitionProperty));
  const isFullSlide =
    fillsStage && across(slide.rect) >= across(stage) * 0.8 && (isHorizontal(side) || isOnTrack || !clipper);
  return isFullSlide || ((whole || isHorizontal(side)) && (isOnTrack || around.some(isDeclared)));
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
    const { style, computed } = box;
    const isPlaced =
      isOutOfFlow(style) || (style.position === "relative" && px(computed.left) + px(computed.top) !== 0);
    if (style.transformed) return true;
    return isPlaced && (!hasRoom(intersect(box.rect, edges)) || px(computed.transitionDuration) > 0);
  });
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
