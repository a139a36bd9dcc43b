// Whether a box hides what is behind it.

import { centreOf, grown, heightOf, widthOf } from "./area.js";
import { alphaOf } from "./color.js";
import { perScene } from "./memo.js";
import { px } from "./style.js";
import { stackAt } from "./tree.js";
import { contains } from "./unshadowed.js";

/** @import { Area } from "./area.js" */
/** @import { Box } from "./box.js" */

const SOLID_ALPHA = 0.85;
const THUMBNAIL_PX = 48;
/** A corner that is rounded no more leaves no letter clear. */
const MAX_CORNER_PX = 16;

/**
 * A gradient without a clear stop counts, and so does a photograph. A PNG or an SVG may be mostly clear.
 * @type {(box: Box) => boolean}
 */
const hasSolidFill = perScene(({ style, computed, opacity }) => {
  const isPortrait = style.hasImage && computed.backgroundSize === "cover" && computed.borderTopLeftRadius === "50%";
  const mayBeClear = isPortrait ? /rgba|\/ 0/ : /rgba|\/ 0|\.svg|\.png|\.gif|data:/;
  const isSolidImage = style.hasImage && !mayBeClear.test(computed.backgroundImage);
  return (isSolidImage ? 1 : alphaOf(style.background)) * opacity >= SOLID_ALPHA && computed.backgroundClip !== "text";
});

/** @type {(box: Box) => boolean} */
export const mayBeSolid = (box) =>
  box.shown &&
  (hasSolidFill(box) || (box.opacity >= SOLID_ALPHA && /^(img|video|iframe)$/.test(box.element.localName)));

/** @type {(box: Box) => boolean} A drawing is solid only where its shapes are. */
export const mayHide = (box) =>
  mayBeSolid(box) || (box.shown && box.opacity >= SOLID_ALPHA && box.element.localName === "svg");

/** @type {(box: Box) => boolean} */
export const hasClearParts = (box) =>
  /^(img|svg)$/.test(box.element.localName) ||
  box
    .lineage()
    .slice(0, 2)
    .some(({ style, computed }) => style.masked || px(computed.borderTopLeftRadius) > MAX_CORNER_PX);

/**
 * Whether a shape of a drawing is filled at a point of the viewport.
 * @type {(drawing: SVGSVGElement, x: number, y: number) => boolean}
 */
const isFilledAt = (drawing, x, y) =>
  stackAt(x, y).some((shape) => {
    if (!(shape instanceof SVGGeometryElement) || !contains(drawing, shape)) return false;
    const { fill, fillOpacity, opacity } = getComputedStyle(shape);
    return /^(rgb|color|okl)/.test(fill) && alphaOf(fill) * Number(fillOpacity) * Number(opacity) >= SOLID_ALPHA;
  });

/**
 * Where its pixels are painted, which `object-fit` makes larger or smaller than its box.
 * @type {(image: HTMLImageElement, fit: string) => Area}
 */
function paintedArea(image, fit) {
  const frame = image.getBoundingClientRect();
  if (fit !== "cover" && fit !== "contain") return frame;
  const scale = (fit === "cover" ? Math.max : Math.min)(
    frame.width / image.naturalWidth,
    frame.height / image.naturalHeight,
  );
  return grown(frame, (image.naturalWidth * scale - frame.width) / 2, (image.naturalHeight * scale - frame.height) / 2);
}

/**
 * None for an image from another origin, which may not be read.
 * @type {(image: HTMLImageElement) => Uint8ClampedArray | null}
 */
const thumbnailOf = perScene((image) => {
  try {
    const canvas = new OffscreenCanvas(THUMBNAIL_PX, THUMBNAIL_PX).getContext("2d", { willReadFrequently: true });
    canvas?.drawImage(image, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
    return canvas?.getImageData(0, 0, THUMBNAIL_PX, THUMBNAIL_PX).data ?? null;
  } catch {
    return null;
  }
});

/**
 * Whether it is solid in the middle of an area of the viewport, at the present scroll position.
 * @type {(box: Box, area: Area) => boolean}
 */
export function isSolidAt(box, area) {
  const image = box.element;
  if (!mayHide(box)) return false;
  if (image instanceof SVGSVGElement && !hasSolidFill(box)) return isFilledAt(image, ...centreOf(area));
  if (!(image instanceof HTMLImageElement) || hasSolidFill(box)) return true;
  if (image.naturalWidth === 0) return false;
  const pixels = thumbnailOf(image);
  if (!pixels) return !/\.(svg|png|gif)\b/.test(image.currentSrc);
  const [frame, [x, y]] = [paintedArea(image, box.computed.objectFit), centreOf(area)];
  if (x < frame.left || x > frame.right || y < frame.top || y > frame.bottom) return false;
  const cell = (/** @type {number} */ share) =>
    Math.max(0, Math.min(THUMBNAIL_PX - 1, Math.floor(share * THUMBNAIL_PX)));
  const index = cell((y - frame.top) / heightOf(frame)) * THUMBNAIL_PX + cell((x - frame.left) / widthOf(frame));
  return pixels[index * 4 + 3] >= 255 * SOLID_ALPHA;
}
