// What an icon is painted with: shapes, images, masks, glyphs, or bars made of boxes.

import { textFillOf } from "../conditions/forced-colors.js";
import { heightOf, widthOf } from "../core/area.js";
import { alphaOf } from "../core/color.js";
import { px } from "../core/style.js";
import { rootOf } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";

/** @import { Box } from "../core/box.js" */
/** @import { Pseudo } from "../core/pseudo.js" */

/**
 * @typedef {object} Part
 * @property {Box} box The box that it is, or is in.
 * @property {Element} element What has its colour.
 * @property {string} pseudo
 * @property {string} property The one that gives its colour. An image has none.
 * @property {string} color
 * @property {number} fade Its opacity within its box.
 * @property {boolean} isFill It is the background or the border of its box, and so does not lie on those.
 * @property {boolean} isUnknown Only pixels tell what it looks like.
 * @property {[string, string]} hiding What follows its box's selector, and the declarations that take it away.
 */
/** @typedef {{ owner: Box, name: string, computed: CSSStyleDeclaration }} Surface A box, or a pseudo-element of it. */

const SHAPES = "path,circle,ellipse,rect,line,polyline,polygon,use,image,foreignObject";
const UNDRAWN = "defs,symbol,clipPath,mask,pattern,marker";
const MAX_SHAPES = 40;
const MAX_BAR_PX = 6;
const MAX_ARROW_PX = 28;
const BLACK = "rgb(0, 0, 0)";
const NO_FILL = "background:none;border-color:transparent;box-shadow:none";

/** @type {(surface: Surface, property: string, color: string, hiding: string) => Part} */
const partOf = ({ owner, name, computed }, property, color, hiding) => ({
  box: owner,
  element: owner.element,
  pseudo: name,
  property,
  color,
  fade: name ? Number(computed.opacity) : 1,
  isFill: hiding === NO_FILL && !name,
  isUnknown: property === "" || computed.filter !== "none",
  hiding: [name, hiding],
});

/** @type {(element: Element, top: Element) => Element[]} Without `top`. */
function pathUpTo(element, top) {
  const path = [];
  for (let up = /** @type {Element | null} */ (element); up && up !== top; up = up.parentElement) path.push(up);
  return path;
}

/** @type {(path: Element[]) => number} */
const fadeAlong = (path) =>
  path
    .map((element) => getComputedStyle(element))
    .reduce((fade, { display, opacity }) => (display === "none" ? 0 : fade * Number(opacity)), 1);

/**
 * A shape of a sprite has the styles of its own place, and inherits the rest from the `use`.
 * @type {(shape: Element, symbol: Element, use: Element, name: string) => { element: Element, value: string }}
 */
function spriteValue(shape, symbol, use, name) {
  const valueOn = (/** @type {Element} */ element) => getComputedStyle(element).getPropertyValue(name);
  const written = (/** @type {Element} */ element) =>
    (element instanceof SVGElement && element.style.getPropertyValue(name)) || element.getAttribute(name) || "";
  const setter = [...pathUpTo(shape, symbol), symbol].find(
    (element) =>
      /^(?!inherit$)./.test(written(element)) || valueOn(element) !== valueOn(element.parentElement ?? element),
  );
  if (!setter) return { element: use, value: valueOn(use) };
  const value = written(setter).includes("var(") ? written(setter) : valueOn(setter);
  return { element: setter, value: /^currentcolor$/i.test(written(setter)) ? "currentcolor" : value };
}

/** @type {(box: Box, shape: Element, sprite?: { use: Element, symbol: Element }) => Part[]} */
function paintsOfShape(box, shape, sprite) {
  const drawn = sprite?.use ?? shape;
  const read = (/** @type {string} */ name) =>
    sprite
      ? spriteValue(shape, sprite.symbol, sprite.use, name)
      : { element: shape, value: getComputedStyle(shape).getPropertyValue(name) };
  const fade = fadeAlong([...pathUpTo(drawn, box.element), ...(sprite ? pathUpTo(shape, sprite.symbol) : [])]);
  if (fade === 0 || getComputedStyle(drawn).visibility !== "visible") return [];
  const surface = { owner: box, name: "", computed: getComputedStyle(drawn) };
  return ["fill", "stroke"].flatMap((name) => {
    const { element, value } = read(name);
    const isVoid = name === "fill" ? shape.localName === "line" : px(read("stroke-width").value) === 0;
    if (value === "none" || isVoid) return [];
    const isPlain = !/url\(|var\(|context-/.test(value) && !matches(shape, "use,image,foreignObject");
    const part =
      value === "currentcolor"
        ? { ...partOf(surface, "color", surface.computed.color, ""), element: drawn }
        : { ...partOf(surface, name, /url\(|var\(|context-/.test(value) ? BLACK : value, ""), element };
    /** @type {Part} */
    const painted = {
      ...part,
      fade: fade * Number(read(`${name}-opacity`).value),
      isUnknown: part.isUnknown || !isPlain,
      hiding: [" > *", "opacity:0"],
    };
    return painted.fade * alphaOf(painted.color) > 0 ? [painted] : [];
  });
}

/** @type {(top: Element) => Element[]} */
const shapesIn = (top) =>
  [...top.querySelectorAll(SHAPES)]
    .filter((shape) => [null, top].includes(closest(shape, UNDRAWN)))
    .slice(0, MAX_SHAPES);

/** @type {(box: Box) => Part[]} In the order of painting. */
export function drawingParts(box) {
  return shapesIn(box.element).flatMap((shape) => {
    if (!(shape instanceof SVGUseElement)) return paintsOfShape(box, shape);
    // A sprite that is missing, or has not come, has no size.
    const { width, height } = shape.getBBox();
    if (width + height === 0) return [];
    const id = /^#(.+)/.exec(shape.href.baseVal)?.[1];
    const symbol = id && rootOf(shape).getElementById(id);
    if (!symbol) return paintsOfShape(box, shape);
    const shapes = matches(symbol, SHAPES) ? [symbol] : shapesIn(symbol);
    return shapes.flatMap((inner) => paintsOfShape(box, inner, { use: shape, symbol }));
  });
}

/** @type {(value: string) => boolean} An image that never came looks like one in the colour of its backdrop. */
function hasArrived(value) {
  const url = /url\("(.*?)"\)/.exec(value)?.[1] ?? "";
  const entries = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(url));
  // WebKit tells no status, so there an error page cannot be told from an image.
  return url.startsWith("data:") || entries.some((one) => one.decodedBodySize > 0 && one.responseStatus < 400);
}

/** @type {(surface: Surface) => Part[]} An element that is an image, a mask, or an image as `content`. */
export function imageParts(surface) {
  const { owner, name, computed } = surface;
  const { element } = owner;
  const mask = computed.maskImage || computed.getPropertyValue("-webkit-mask-image");
  if (mask.includes("url(")) {
    const part = partOf(surface, "background-color", computed.backgroundColor, NO_FILL);
    if (computed.backgroundImage !== "none") return [partOf(surface, "", BLACK, NO_FILL)];
    return alphaOf(part.color) > 0 ? [part] : [];
  }
  if (name) return hasArrived(computed.content) ? [partOf(surface, "", BLACK, "opacity:0")] : [];
  const isImage =
    element instanceof HTMLImageElement
      ? element.complete && element.naturalWidth > 1
      : element instanceof HTMLInputElement && element.type === "image" && hasArrived(`url("${element.src}")`);
  return isImage ? [partOf(surface, "", BLACK, "object-position:-9999px -9999px")] : [];
}

/** @type {(surface: Surface) => Part[]} */
export const backgroundParts = (surface) =>
  hasArrived(surface.computed.backgroundImage) ? [partOf(surface, "", BLACK, "background-image:none")] : [];

/** @type {(surface: Surface) => Part[]} */
export function glyphParts(surface) {
  const { computed } = surface;
  const color = textFillOf(computed);
  const part = partOf(surface, "color", color, "-webkit-text-fill-color:transparent;text-shadow:none");
  const isEdged = computed.textShadow !== "none" || px(computed.getPropertyValue("-webkit-text-stroke-width")) > 0;
  const shows = alphaOf(color) > 0 && px(computed.fontSize) > 0;
  return shows ? [{ ...part, isUnknown: part.isUnknown || isEdged }] : [];
}

/** @type {(surface: Surface) => Part[]} Bars that a gradient draws, with gaps between them. */
export const stripeParts = (surface) =>
  /^(repeating-)?linear-gradient.*rgba\(0, 0, 0, 0\) [\d.]/.test(surface.computed.backgroundImage)
    ? [partOf(surface, "", BLACK, "background-image:none")]
    : [];

/** @type {(surface: Surface) => Part[]} A bar or a dot, or the borders that make an arrow. */
export function barParts(surface) {
  const { owner, name, computed } = surface;
  const sizes = name ? [px(computed.width), px(computed.height)] : [widthOf(owner.rect), heightOf(owner.rect)];
  const [thin, long] = [Math.min(...sizes), Math.max(...sizes)];
  if (thin > 0 && thin <= MAX_BAR_PX && alphaOf(computed.backgroundColor) > 0) {
    return [partOf(surface, "background-color", computed.backgroundColor, NO_FILL)];
  }
  const sides = ["top", "right", "bottom", "left"]
    .filter((side) => px(computed.getPropertyValue(`border-${side}-width`)) > 0)
    .map((side) => `border-${side}-color`)
    .filter((property) => alphaOf(computed.getPropertyValue(property)) > 0);
  // All four are a frame, as around a swatch.
  if (sides.length > 2 || long > MAX_ARROW_PX || alphaOf(computed.backgroundColor) > 0) return [];
  return sides.map((property) => partOf(surface, property, computed.getPropertyValue(property), NO_FILL));
}
