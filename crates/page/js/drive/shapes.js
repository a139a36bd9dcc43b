// Where things are whose boxes do not say: parts of an image map, drawn lines, stretched links, turned frames.

import { px } from "../core/style.js";
import { flatParent } from "../core/tree.js";
import { closest } from "../core/unshadowed.js";

/** @type {(element: Element) => HTMLImageElement | undefined} */
export function imageOfArea(element) {
  const map = element instanceof HTMLAreaElement && closest(element, "map");
  return map ? [...document.images].find(({ useMap }) => useMap === `#${map.name || map.id}`) : undefined;
}

/** @type {(area: HTMLAreaElement, image: DOMRect) => DOMRect} */
function boxOfArea({ shape, coords }, image) {
  const numbers = coords.split(/[\s,]+/).map(Number);
  if (/^default$/i.test(shape) || numbers.length < 3) return image;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.left + left, image.top + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/** @type {(shape: SVGGeometryElement) => DOMRect[]} */
function spotsAlong(shape) {
  const toScreen = shape.getScreenCTM();
  if (!toScreen || !shape.checkVisibility() || shape.getTotalLength() === 0) return [];
  return [0.5, 0.25, 0.75].map((share) => {
    const { x, y } = shape.getPointAtLength(shape.getTotalLength() * share).matrixTransform(toScreen);
    return new DOMRect(x - 1, y - 1, 2, 2);
  });
}

/**
 * Where an element takes presses, besides its own boxes.
 * @type {(element: Element, hasOwnBox: boolean) => DOMRect[]}
 */
export function extraBoxesOf(element, hasOwnBox) {
  if (element instanceof SVGGeometryElement) return spotsAlong(element);
  if (hasOwnBox || !(element instanceof HTMLElement)) return [];
  const image = imageOfArea(element);
  if (image) return [boxOfArea(/** @type {HTMLAreaElement} */ (element), image.getBoundingClientRect())];
  const isStretched = ["::before", "::after"].some((pseudo) => {
    const { content, position, width, height } = getComputedStyle(element, pseudo);
    return content !== "none" && position === "absolute" && px(width) > 0 && px(height) > 0;
  });
  return isStretched && element.offsetParent ? [element.offsetParent.getBoundingClientRect()] : [];
}

/**
 * How the element is scaled and turned, by its own transforms and those around it.
 * @type {(element: Element) => DOMMatrix}
 */
export function distortionOf(element) {
  const matrix = new DOMMatrix().scale(element.currentCSSZoom);
  for (let node = /** @type {Element | null} */ (element); node; node = flatParent(node)) {
    const { transform, scale, rotate } = getComputedStyle(node);
    const turned = /^\S+deg$/.test(rotate) ? `rotate(${rotate})` : "";
    const scaled = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2)})`;
    const own = `${turned} ${scaled} ${transform === "none" ? "" : transform}`.trim();
    if (own) matrix.preMultiplySelf(new DOMMatrix(own));
  }
  return matrix;
}

/**
 * A point of a frame's viewport, in this document's. The middle of a box stays its middle however it is turned.
 * @type {(frame: HTMLElement, x: number, y: number) => [number, number]}
 */
export function pointOfFrame(frame, x, y) {
  const [{ paddingLeft, paddingTop }, box] = [getComputedStyle(frame), frame.getBoundingClientRect()];
  const across = frame.clientLeft + px(paddingLeft) + x - frame.offsetWidth / 2;
  const down = frame.clientTop + px(paddingTop) + y - frame.offsetHeight / 2;
  const { a, b, c, d } = distortionOf(frame);
  return [box.left + box.width / 2 + a * across + c * down, box.top + box.height / 2 + b * across + d * down];
}
