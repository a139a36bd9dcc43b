// Whether a box hides what is behind it.

import { centreOf, heightOf, widthOf } from "./area.js";
import { alphaOf } from "./color.js";
import { perScene } from "./memo.js";

/** @import { Area } from "./area.js" */
/** @import { Box } from "./box.js" */

const SOLID_ALPHA = 0.85;
const THUMBNAIL_PX = 24;

/**
 * A gradient without a clear stop counts, and so does a photograph. A PNG or an SVG may be mostly clear.
 * @type {(box: Box) => boolean}
 */
const hasSolidFill = perScene(({ style, computed, opacity }) => {
  const isSolidImage = style.hasImage && !/rgba|\/ 0|\.svg|\.png|\.gif|data:/.test(computed.backgroundImage);
  return (isSolidImage ? 1 : alphaOf(style.background)) * opacity >= SOLID_ALPHA && computed.backgroundClip !== "text";
});

/** @type {(box: Box) => boolean} */
export const mayBeSolid = (box) =>
  box.shown &&
  (hasSolidFill(box) || (box.opacity >= SOLID_ALPHA && /^(img|video|iframe)$/.test(box.element.localName)));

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
  if (!mayBeSolid(box)) return false;
  if (!(image instanceof HTMLImageElement) || hasSolidFill(box)) return true;
  if (image.naturalWidth === 0) return false;
  const pixels = thumbnailOf(image);
  if (!pixels) return !/\.(svg|png|gif)\b/.test(image.currentSrc);
  const [frame, [x, y]] = [image.getBoundingClientRect(), centreOf(area)];
  const cell = (/** @type {number} */ share) =>
    Math.max(0, Math.min(THUMBNAIL_PX - 1, Math.floor(share * THUMBNAIL_PX)));
  const index = cell((y - frame.top) / heightOf(frame)) * THUMBNAIL_PX + cell((x - frame.left) / widthOf(frame));
  return pixels[index * 4 + 3] >= 255 * SOLID_ALPHA;
}
