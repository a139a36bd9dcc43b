// How wide and how tall letters really are, which no range tells.

import { px } from "./style.js";

/** Letters are measured this large, since small ones are rounded to whole pixels. */
const SAMPLE_PX = 200;
const MAX_REMEMBERED = 2000;

/**
 * In em. `above` and `below` are from the baseline to the ends of the ink, and `ascent` and `descent` to those of the font.
 * @typedef {{ width: number, above: number, below: number, ascent: number, descent: number }} Glyphs
 */

/** @type {OffscreenCanvasRenderingContext2D | CanvasRenderingContext2D | null} */
let ruler = null;
/** @type {Map<string, Glyphs>} */
const known = new Map();

/** @type {(text: string, style: CSSStyleDeclaration) => string} */
function asShown(text, { textTransform }) {
  if (textTransform === "uppercase") return text.toUpperCase();
  return textTransform === "lowercase" ? text.toLowerCase() : text;
}

/** @type {(text: string, style: CSSStyleDeclaration) => Glyphs} */
export function glyphsOf(text, style) {
  const caps = style.fontVariantCaps.includes("small-caps") ? "small-caps" : "";
  const font = `${style.fontStyle} ${caps} ${style.fontWeight} ${SAMPLE_PX}px ${style.fontFamily}`;
  const key = `${document.fonts.status} ${font} ${style.textTransform} ${text}`;
  const remembered = known.get(key);
  if (remembered) return remembered;
  // A canvas of the document has the document's fonts in every engine.
  ruler ??= /** @type {HTMLCanvasElement} */ (
    document.createElementNS("http://www.w3.org/1999/xhtml", "canvas")
  ).getContext("2d");
  if (ruler) ruler.font = font;
  const metrics = ruler?.measureText(asShown(text, style));
  const em = (/** @type {number | undefined} */ size) => (size ?? 0) / SAMPLE_PX;
  const glyphs = {
    width: em(metrics?.width),
    above: em(metrics?.actualBoundingBoxAscent),
    below: em(metrics?.actualBoundingBoxDescent),
    ascent: em(metrics?.fontBoundingBoxAscent),
    descent: em(metrics?.fontBoundingBoxDescent),
  };
  if (known.size >= MAX_REMEMBERED) known.clear();
  known.set(key, glyphs);
  return glyphs;
}

/** @type {(text: string, style: CSSStyleDeclaration) => number} In px, on one line. */
export const widthOfText = (text, style) =>
  glyphsOf(text, style).width * px(style.fontSize) + px(style.letterSpacing) * text.length;
