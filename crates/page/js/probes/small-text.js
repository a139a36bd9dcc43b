// Text that is painted small, after transforms and zoom.

import { rounded } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { describe, speakerFor } from "../core/describe.js";
import { isBehindModal } from "../core/layering.js";
import { fieldText, fontSizeOf, hasWords, isReadable, isRunSeen, showsLetters } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { boxOf, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { px } from "../core/style.js";
import { closest } from "../core/unshadowed.js";
import { frameScale } from "./frames.js";
import { generatedTexts, isPseudoSeen, pseudoScale } from "./text-generated.js";

/** @import { ProbeSettings, SmallText } from "../artifacts.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

/** @type {(box: Box) => number} */
const ownScale = perScene(({ style, computed }) => {
  const zoom = style.inline ? 1 : px(computed.zoom) || 1;
  if (!style.transformed) return zoom;
  const { c, d } = new DOMMatrix(computed.transform);
  const [x, y = x] = computed.scale === "none" ? [1] : computed.scale.split(" ").map(Number);
  return zoom * Math.hypot(c, d) * Math.abs(y);
});

/** @type {(box: Box) => number} */
const cssScale = perScene((box) => ownScale(box) * (box.parent ? cssScale(box.parent) : 1));

/** @type {(box: Box) => number} */
export function scaleOf(box) {
  const drawn = box.element instanceof SVGGraphicsElement ? box.element : closest(box.element, "foreignObject");
  const matrix = drawn?.getScreenCTM();
  if (!matrix) return frameScale() * cssScale(box);
  return (frameScale() * Math.hypot(matrix.c, matrix.d) * cssScale(box)) / (cssScale(boxOf(drawn) ?? box) || 1);
}

/**
 * Runs whose size must change together, so that one of each is enough to measure at a new width.
 * @type {(built: Scene) => Run[][]}
 */
const runsBySize = perScene((built) => {
  /** @type {Map<string, Run[]>} */
  const groups = new Map();
  for (const run of built.textBlocks.flatMap((block) => block.runs)) {
    const { owner } = run;
    const { element } = owner;
    const drawing = closest(element, "svg") ? owner.index : "";
    const key = `${fontSizeOf(owner)} ${cssScale(owner)} ${element.localName} ${element.getAttribute("class")} ${drawing}`;
    appendTo(groups, key, run);
  }
  return [...groups.values()];
});

/** @type {(built: Scene) => Box[]} */
const fieldsWithWords = perScene((built) =>
  built.controls.filter((box) => hasWords(fieldText(box)?.text ?? "") && showsLetters(box)),
);

const MAX_ICON_PX = 32;

/** @type {(drawing: Element | null) => boolean} */
function isIcon(drawing) {
  const { width = Infinity, height = Infinity } = drawing?.getBoundingClientRect() ?? {};
  return Math.max(width, height) <= MAX_ICON_PX;
}

/**
 * Footnote marks, ruby, maths and the letters of an icon are small by convention.
 * @type {(box: Box) => boolean}
 */
const isSmallByConvention = perScene(
  ({ element, computed }) =>
    closest(element, "sup,sub,rt,math") !== null ||
    /super|sub/.test(computed.verticalAlign) ||
    isIcon(closest(element, "svg")),
);

/** @param {ProbeSettings} settings */
export function smallText({ min_text_px: limit }) {
  /** @type {Map<Box, number>} */
  const sizes = new Map();
  for (const runs of runsBySize(scene())) {
    const size = fontSizeOf(runs[0].owner) * scaleOf(runs[0].owner);
    if (size >= limit) continue;
    for (const run of runs) {
      const { owner } = run;
      if (sizes.has(owner) || !isReadable(run) || isSmallByConvention(owner) || isBehindModal(owner)) continue;
      if (isRunSeen(run)) sizes.set(owner, size);
    }
  }
  for (const box of fieldsWithWords(scene())) {
    const size = fontSizeOf(box) * scaleOf(box);
    if (size > 0 && size < limit && isSeen(box) && !isBehindModal(box)) sizes.set(box, size);
  }
  const inheritsIt = (/** @type {Box} */ box) =>
    box.style.inline &&
    box.lineage(box.block.parent).some((above) => above !== box && sizes.get(above) === sizes.get(box));
  const own = [...sizes.keys()]
    .filter((box) => !inheritsIt(box))
    .sort((one, other) => one.index - other.index)
    .map((box) => told(box, fontSizeOf(box), scaleOf(box)));
  const generated = generatedTexts().flatMap((pseudo) => {
    const { owner, computed, name } = pseudo;
    const [font, scale] = [px(computed.fontSize), scaleOf(owner) * pseudoScale(pseudo)];
    if (font * scale >= limit || owner.lineage().some((box) => sizes.get(box) === font * scale)) return [];
    const isRaised = isSmallByConvention(owner) || /super|sub/.test(computed.verticalAlign);
    return isRaised || isBehindModal(owner) || !isPseudoSeen(pseudo)
      ? []
      : { ...told(owner, font, scale), pseudo: name };
  });
  return [...own, ...generated];
}

/** @type {(box: Box, font: number, scale: number) => SmallText} */
const told = (box, font, scale) => ({
  element: describe(speakerFor(box.element)),
  font_px: rounded(font),
  scale: Math.round(scale * 1e4) / 1e4,
  pseudo: null,
});
