/** @typedef {[number, number, number, number]} Rgba */

/** @type {Map<string, Rgba>} */
const resolvedColors = new Map();

/** @type {OffscreenCanvasRenderingContext2D | null} */
let swatch = null;

/**
 * Any computed colour as sRGB. The browser paints it, so every syntax works and clips as on screen.
 * @param {string} css
 * @returns {Rgba}
 */
export function toRgba(css) {
  let color = resolvedColors.get(css);
  if (!color) {
    color = parseLegacyColor(css) ?? paintColor(css);
    resolvedColors.set(css, color);
  }
  return color;
}

/** @type {(css: string) => Rgba | null} */
function parseLegacyColor(css) {
  const parts = /^rgba?\(([\d.]+), ([\d.]+), ([\d.]+)(?:, ([\d.]+))?\)$/.exec(css);
  return parts && [Number(parts[1]), Number(parts[2]), Number(parts[3]), Number(parts[4] ?? 1)];
}

/** @type {(css: string) => Rgba} */
function paintColor(css) {
  swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!swatch) throw new Error("the browser gave no canvas to resolve colours with");
  // A canvas premultiplies, which would cost a translucent colour its precision.
  const alpha = / \/ ([\w.-]+)\)$/.exec(css);
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = "transparent";
  swatch.fillStyle = alpha ? `${css.slice(0, alpha.index)})` : css;
  swatch.fillRect(0, 0, 1, 1);
  const [red, green, blue, painted] = swatch.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, (painted / 255) * (alpha ? Number(alpha[1]) || 0 : 1)];
}

/** @type {(css: string) => number} */
export const alphaOf = (css) => toRgba(css)[3];
