// Proves from styles and geometry that text lies on one flat colour, or says that it cannot.

import { encloses, overlaps } from "../core/area.js";
import { alphaOf, toRgba } from "../core/color.js";
import { isPicture } from "../core/layering.js";
import { perPass, perScene } from "../core/memo.js";
import { IS_WEBKIT } from "../core/quirks.js";
import { seenIn, surfaces, viewsOf } from "../core/space.js";
import { hasBackground, px } from "../core/style.js";

/** @import { Area } from "../core/area.js" */
/** @import { Rgba } from "../core/color.js" */
/** @import { Box } from "../core/box.js" */

/** Text fits on a wider border, and lies on a larger inset shadow. */
const MAX_PLAIN_BORDER_PX = 12;
const MAX_PLAIN_SHADOW_PX = 8;

/** @typedef {{ color: Rgba, opacity: number }} Layer */
/**
 * @typedef {object} Backdrop
 * @property {Layer[]} layers From the text outwards.
 * @property {Box[]} painters The boxes whose backgrounds these are.
 * @property {boolean} solid Nothing further out shows through.
 * @property {string} key
 */

/** @type {(box: Box) => boolean} */
const isFiltered = perScene(({ computed, parent }) => {
  const own = computed.filter !== "none" || computed.mixBlendMode !== "normal" || computed.maskImage !== "none";
  return own || (parent !== null && isFiltered(parent));
});

/**
 * Ribbons and tabs are drawn with borders that are wide enough to write on.
 * @type {(box: Box) => boolean}
 */
const hasThickBorder = ({ computed }) =>
  computed.borderWidth.split(" ").some((width) => px(width) > MAX_PLAIN_BORDER_PX) &&
  ["top", "right", "bottom", "left"].some(
    (side) =>
      px(computed.getPropertyValue(`border-${side}-width`)) > MAX_PLAIN_BORDER_PX &&
      // Behind a clear border there is the box's own background, unless that is clipped.
      (alphaOf(computed.getPropertyValue(`border-${side}-color`)) > 0 || computed.backgroundClip !== "border-box"),
  );

/** @type {(box: Box) => boolean} */
function hasUnevenFill(box) {
  const { style, computed } = box;
  if (style.hasImage) return true;
  if (style.inline && box.control !== box) return false;
  // WebKit paints its theme over the silver that it computes for a native button.
  const isThemed = IS_WEBKIT && style.background === "rgb(192, 192, 192)" && computed.appearance !== "none";
  if (isThemed || hasThickBorder(box)) return true;
  const shadow = computed.boxShadow;
  const fillsWithShadow =
    shadow.includes("inset") &&
    (shadow.match(/-?[\d.]+px/g) ?? []).some((size) => Math.abs(px(size)) > MAX_PLAIN_SHADOW_PX);
  return fillsWithShadow || computed.backdropFilter !== "none" || computed.borderImageSource !== "none";
}

/** @type {(box: Box) => boolean} */
const isCanvasOwner = ({ element }) =>
  element === document.documentElement ||
  (element === document.body && alphaOf(getComputedStyle(document.documentElement).backgroundColor) === 0);

/**
 * What the browser paints behind the root. A frame has nothing there: its parent shows through.
 * @type {() => Backdrop | null}
 */
const canvasBackdrop = perPass(() => {
  if (window !== window.top) return null;
  const meta = document.querySelector("meta[name=color-scheme]")?.getAttribute("content") ?? "";
  const declared = getComputedStyle(document.documentElement).colorScheme;
  const schemes = declared === "normal" ? meta : declared;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  // Engines differ on the dark canvas, so pixels decide.
  if (schemes.includes("dark") && (prefersDark || !schemes.includes("light"))) return null;
  return { layers: [{ color: [255, 255, 255, 1], opacity: 1 }], painters: [], solid: true, key: "canvas" };
});

/**
 * The backgrounds of a box and its ancestors, or null if one of them is not a flat colour.
 * @type {(box: Box) => Backdrop | null}
 */
const ancestralBackdrop = perPass((box) => {
  if (hasUnevenFill(box)) return null;
  const { background, opacity } = box.style;
  const color = toRgba(background);
  const layer = { color, opacity };
  if (color[3] > 0 && box.computed.backgroundClip === "text") return null;
  if (color[3] === 1 && box.opacity === 1) return { layers: [layer], painters: [box], solid: true, key: background };
  // Whatever scrolls by is behind a fixed box, not its ancestors.
  if (box.pin === box) return null;
  const outer = box.parent ? ancestralBackdrop(box.parent) : canvasBackdrop();
  if (!outer || (color[3] === 0 && opacity === 1)) return outer;
  return {
    layers: [layer, ...outer.layers],
    painters: color[3] > 0 ? [box, ...outer.painters] : outer.painters,
    solid: false,
    key: `${background} ${opacity} ${outer.key}`,
  };
});

/**
 * A long line of code leaves its own box for a scroller of the same colour.
 * @type {(backdrop: Backdrop) => Backdrop | null}
 */
function sameColorBehind({ solid, painters: [painter], key }) {
  const outer = solid && painter?.parent && painter.pin !== painter ? ancestralBackdrop(painter.parent) : null;
  return outer?.key === key ? outer : null;
}

/** @type {(box: Box) => boolean} */
export const paintsSomething = perScene(
  (box) =>
    box.shown &&
    (hasBackground(box.style) || isPicture(box) || hasThickBorder(box) || box.computed.backdropFilter !== "none"),
);

/**
 * The painted things, other than its ancestors, that may be behind or in front of an area.
 * @type {(box: Box, area: Area, isOwn?: (other: Box, pseudo: string) => boolean) => Area[]}
 */
export function strangersAt(box, area, isOwn) {
  return viewsOf(box.innerPlane(), area).flatMap((view) =>
    surfaces()
      .at(view.plane, seenIn(view, area))
      .filter(({ box: other, pseudo }) => (pseudo ? pseudo.painted : !other.holds(box) && paintsSomething(other)))
      .filter(({ box: other, pseudo }) => !isOwn?.(other, pseudo?.name ?? ""))
      .map(({ area: { left, right, top, bottom } }) => ({ left, right, top: top - view.dy, bottom: bottom - view.dy })),
  );
}

/**
 * @param {Box} box The element that holds the text.
 * @param {Area} extent A box around the text.
 * @param {Area[]} strangers
 * @param {() => Area[]} ink Where exactly the text is. Slow, so asked for last.
 * @returns {Backdrop | null}
 */
export function flatBackdrop(box, extent, strangers, ink) {
  const backdrop = ancestralBackdrop(box);
  if (!backdrop || isFiltered(box)) return null;
  const scroller = box.block.innerPlane();
  /** @type {(painter: Box) => boolean} */
  const isEverywhere = (painter) =>
    painter.style.inline || isCanvasOwner(painter) || (typeof scroller === "object" && painter.holds(scroller));
  /** @type {(own: Backdrop | null, area: Area) => boolean} */
  const isUnder = (own, area) =>
    own !== null &&
    (own.painters.every((painter) => isEverywhere(painter) || encloses(painter.rect, area)) ||
      isUnder(sameColorBehind(own), area));
  /** @type {(area: Area) => boolean} */
  const isClear = (area) => isUnder(backdrop, area) && !strangers.some((other) => overlaps(other, area));
  return isClear(extent) || ink().every(isClear) ? backdrop : null;
}
