// The words of a select, a placeholder or a button input, cut inside their field or under its icon, and the rows of a list box.

import { centreOf, grown, overlaps, unite, widthOf } from "../../core/area.js";
import { isSeen, paddingArea } from "../../core/clip.js";
import { alphaOf } from "../../core/color.js";
import { glyphsOf, widthOfText } from "../../core/glyphs.js";
import { boxesIn, isPicture, isPopup } from "../../core/layering.js";
import { fieldText, hasWords, linesOf } from "../../core/lines.js";
import { perScene } from "../../core/memo.js";
import { boxOf, scene } from "../../core/scene.js";
import { hasBackground, px } from "../../core/style.js";
import { matches } from "../../core/unshadowed.js";

/** @import { Side, Tightness } from "../../artifacts.js" */
/** @import { Area } from "../../core/area.js" */
/** @import { Box } from "../../core/box.js" */
/** @import { Scene } from "../../core/scene.js" */
/** @import { Pinch } from "../tight-text.js" */

/** What the browser's own arrow takes of a select, at the least. */
const ARROW_PX = 18;
const MIN_ROWS = 2;
const MAX_BOXES_OF_A_WRAPPER = 16;

/** @type {(built: Scene) => Box[]} */
const fieldsOf = perScene((built) =>
  built.controls.filter(
    ({ element, shown, computed }) =>
      shown && /^(input|select)$/.test(element.localName) && !computed.appearance.startsWith("base"),
  ),
);

/** @returns {Pinch[]} */
export const crampedFields = () =>
  fieldsOf(scene()).flatMap((box) => {
    const { element } = box;
    const isList =
      element instanceof HTMLSelectElement && (element.size > 1 || (element.multiple && element.size === 0));
    const pinches = isList ? rowsOf(box, element) : [...underIcons(box), ...wordsOf(box)];
    return pinches.filter((pinch) => pinch.px > 0 && isSeen(box)).slice(0, 1);
  });

/** @type {(box: Box, list: HTMLSelectElement) => Pinch[]} */
function rowsOf(box, list) {
  const [first] = list.options;
  const row = first?.getBoundingClientRect().height || px(box.computed.fontSize);
  const [room, rows] = [list.clientHeight - px(box.computed.paddingTop), Math.min(MIN_ROWS, list.options.length)];
  const text = first?.text ?? "";
  return [
    {
      box,
      clipper: box,
      kind: "rows",
      text,
      style: box.computed,
      side: "bottom",
      px: rows * row - room - row / 4,
      room,
    },
  ];
}

/** @type {(field: Element) => Tightness | null} None for what was typed, through which the caret moves. */
function kindOf(field) {
  if (!(field instanceof HTMLInputElement)) return "choice";
  if (/^(submit|button|reset)$/.test(field.type)) return "label";
  return field.value || !/^(text|search|email|url|tel|password|number)$/.test(field.type) ? null : "placeholder";
}

/** @type {(box: Box) => ReturnType<typeof fieldText>} */
function visibleText(box) {
  const shown = fieldText(box);
  if (!shown || !hasWords(shown.text) || px(box.computed.textIndent) < 0) return null;
  const { style } = shown;
  if (alphaOf(style.color) === 0 || style.opacity === "0" || style.visibility !== "visible") return null;
  // WebKit does not tell the style of a placeholder, which a floating label hides.
  const { element: field } = box;
  const labels = field instanceof HTMLInputElement && !field.value ? [...(field.labels ?? [])] : [];
  const middle = centreOf(box.rect)[1] + (px(box.computed.paddingTop) - px(box.computed.paddingBottom)) / 2;
  const line = { ...box.rect, top: middle - 2, bottom: middle + 2 };
  const floats = (/** @type {Box | undefined} */ label) =>
    label?.style.position === "absolute" && isSeen(label) && overlaps(label.rect, line) && label.runs.length > 0;
  if (labels.map(boxOf).some(floats)) return null;
  // Nothing is lost with the dots that end a prompt.
  return { style, text: shown.text.trim().replace(/[\s.…:]+$/, "") };
}

/**
 * The icons, buttons and units that are placed in a field's wrapper. A label that floats there is none.
 * @type {(field: Box) => Box[]}
 */
const adornmentsOf = perScene((field) => {
  const wrapper = field
    .lineage()
    .slice(1, 3)
    .findLast((above) => above.last - above.index <= MAX_BOXES_OF_A_WRAPPER);
  const isLabel = (/** @type {Box} */ { element }) =>
    element.localName === "label" && hasWords(element.textContent ?? "");
  return (wrapper ? boxesIn(wrapper) : []).filter(
    (box) => box.style.position === "absolute" && box.shown && !box.holds(field) && !isLabel(box) && !isPopup(box),
  );
});

/** @type {(adornment: Box) => Area | undefined} What is painted of it. */
function faceOf(adornment) {
  const faces = boxesIn(adornment)
    .filter(({ shown }) => shown)
    .flatMap((box) => {
      if (isPicture(box) || hasBackground(box.style)) return box.rect;
      const isGlyph = !box.element.hasChildNodes() && /^"[^"]/.test(getComputedStyle(box.element, "::before").content);
      return isGlyph
        ? grown(box.rect, Math.min(0, (px(box.computed.fontSize) - widthOf(box.rect)) / 2), 0)
        : linesOf(box).map(({ ink }) => ink);
    });
  return faces.length > 0 ? faces.reduce(unite) : undefined;
}

/** @type {(box: Box) => Pinch[]} */
function underIcons(box) {
  const shown =
    adornmentsOf(box).length > 0 &&
    !matches(box.element, "[type=password],[type^=date],[type=time]") &&
    visibleText(box);
  if (!shown) return [];
  const [{ computed }, { text, style }, inner] = [box, shown, paddingArea(box)];
  const [left, right] = [
    inner.left + px(computed.paddingLeft) + px(computed.textIndent),
    inner.right - px(computed.paddingRight),
  ];
  const free = Math.max(0, right - left - widthOfText(text, style));
  const isAtRight = [computed.direction === "rtl" ? "start" : "end", "right"].includes(computed.textAlign);
  const before = free * (computed.textAlign === "center" ? 0.5 : Number(isAtRight));
  const middle = centreOf(inner)[1] + (px(computed.paddingTop) - px(computed.paddingBottom)) / 2;
  return adornmentsOf(box).flatMap((clipper) => {
    const face = faceOf(clipper);
    if (!face || face.top > middle || face.bottom < middle || widthOf(face) > widthOf(inner) / 2 || !isSeen(clipper))
      return [];
    const covered = Math.min(face.right, right - free + before) - Math.max(face.left, left + before);
    const side = centreOf(face)[0] < centreOf(inner)[0] ? "left" : "right";
    return { box, clipper, kind: "covered", text, style, side, px: covered, room: right - left };
  });
}

/** @type {(box: Box) => Pinch[]} */
function wordsOf(box) {
  const { element, computed } = box;
  const kind = kindOf(element);
  const shown = kind && visibleText(box);
  if (!kind || !shown) return [];
  const { text, style } = shown;
  const arrow = kind === "choice" && computed.appearance !== "none" ? ARROW_PX : 0;
  const padding = px(computed.paddingLeft) + (kind === "label" ? 0 : px(computed.paddingRight));
  const width = element.clientWidth - padding - px(computed.textIndent) - arrow;
  const { above, below, ascent, descent } = glyphsOf(text, style);
  const font = px(style.fontSize);
  const height = element.clientHeight - px(computed.paddingTop) - px(computed.paddingBottom);
  // Its line is centred on that height, and cut by it.
  const baseline = height / 2 + ((ascent - descent) * font) / 2;
  /** @type {(side: Side, lost: number, room: number) => Pinch} */
  const pinch = (side, lost, room) => ({ box, clipper: box, kind, text, style, side, px: lost, room });
  return [
    {
      ...pinch(computed.direction === "rtl" ? "left" : "right", widthOfText(text, style) - width, width),
      hasEllipsis: [computed, style].some(({ textOverflow }) => textOverflow === "ellipsis"),
    },
    ...(kind === "choice"
      ? [pinch("bottom", Math.max(baseline + below * font - height, above * font - baseline) - 1, height)]
      : []),
  ];
}
