// Sorts text into what has a provably flat backdrop, by colours, and what needs pixels.

import { grown, hasRoom } from "../core/area.js";
import { isSeen, paddingArea } from "../core/clip.js";
import { toRgba } from "../core/color.js";
import { describe, speakerFor } from "../core/describe.js";
import { isBehindModal } from "../core/layering.js";
import { fontSizeOf, hasWords, isRunSeen, linesOfRun } from "../core/lines.js";
import { perPass, perScene, scene } from "../core/scene.js";
import { appendTo, texts } from "../core/space.js";
import { px } from "../core/style.js";
import { flatClosest } from "../core/tree.js";
import { flatBackdrop, strangersAt } from "./backdrop.js";
import { scaleOf } from "./small-text.js";

/** @import { Area } from "../core/area.js" */
/** @import { Rgba } from "../core/color.js" */
/** @import { Box, Run } from "../core/scene.js" */
/** @import { Layer } from "./backdrop.js" */

/**
 * The text of one element. A field has no runs: its words are its value or its placeholder.
 * @typedef {{ box: Box, runs: Run[], color: string, large: boolean, haloed: boolean }} Passage
 */
/** @typedef {{ ink: Rgba, layers: Layer[], large: boolean, passages: Passage[] }} Swatch */

/** @type {Swatch[]} */
let swatches = [];

/** @type {(box: Box) => boolean} */
const isInactive = perScene((box) => {
  const { element } = box;
  const isOwn = element.matches(":disabled,[aria-disabled=true]");
  const labelsInactive =
    element instanceof HTMLLabelElement && element.control?.matches(":disabled,[aria-disabled=true]");
  return isOwn || labelsInactive === true || (box.parent !== null && isInactive(box.parent));
});

/** @type {() => Set<Element>} */
const namersOfInactive = perPass(() => {
  const inactive = document.querySelectorAll("[aria-labelledby]:is(:disabled,[aria-disabled=true])");
  const ids = [...inactive].flatMap((element) => element.getAttribute("aria-labelledby")?.split(/\s+/) ?? []);
  return new Set(ids.flatMap((id) => document.getElementById(id) ?? []));
});

/** @type {(box: Box) => boolean} */
const isExempt = (box) => box.inert || isInactive(box) || namersOfInactive().has(box.element) || isBehindModal(box);

/** @type {(box: Box, runs: Run[], style?: CSSStyleDeclaration) => Passage} */
function passageOf(box, runs, style = box.computed) {
  const size = fontSizeOf(box) * scaleOf(box);
  return {
    box,
    runs,
    color: box.element instanceof SVGElement ? style.fill : style.getPropertyValue("-webkit-text-fill-color"),
    large: size >= 23.99 || (size >= 18.66 && Number(style.fontWeight) >= 700),
    haloed: style.textShadow !== "none" || px(style.getPropertyValue("-webkit-text-stroke-width")) > 0,
  };
}

/** @type {(box: Box) => Passage | null} */
function fieldPassage(box) {
  const field = box.element;
  if (field instanceof HTMLSelectElement) {
    return field.size <= 1 && hasWords(field.selectedOptions[0]?.text ?? "") ? passageOf(box, []) : null;
  }
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return null;
  if (/^(checkbox|radio|range|color|file|image)$/.test(field.type)) return null;
  if (hasWords(field.value)) return passageOf(box, []);
  return hasWords(field.placeholder) ? passageOf(box, [], getComputedStyle(field, "::placeholder")) : null;
}

/**
 * A strip through the middle of a field, where its words start.
 * @type {(box: Box, frame: Area) => Area}
 */
export function fieldInk({ computed }, frame) {
  const [left, size] = [frame.left + px(computed.paddingLeft) + 2, px(computed.fontSize)];
  const middle = (frame.top + px(computed.paddingTop) + frame.bottom - px(computed.paddingBottom)) / 2;
  const right = Math.min(left + size * 4, frame.right - px(computed.paddingRight));
  return grown({ left, right, top: middle, bottom: middle }, 0, size * 0.3);
}

/** @type {(box: Box) => Element | null} */
export const clippedFill = ({ element, block }) =>
  element instanceof SVGElement
    ? null
    : (block
        .lineage()
        .concat(scene().byElement.get(element)?.lineage(block) ?? [])
        .find(({ computed }) => computed.backgroundClip.includes("text"))?.element ?? null);

/**
 * Returns the distinct flat colour combinations, and the passages that only pixels can judge.
 * @returns {{ flat: Swatch[], uneven: Passage[] }}
 */
export function sortText() {
  /** @type {Map<string, Swatch>} */
  const flat = new Map();
  /** @type {Passage[]} */
  const uneven = [];
  /** @type {(passage: Passage, extent: Area, strangers: Area[], ink: () => Area[]) => void} */
  const sort = (passage, extent, strangers, ink) => {
    const { box, color, large, haloed } = passage;
    const isDrawn = box.element instanceof SVGElement;
    if (isDrawn && !color.startsWith("rgb")) return;
    if (toRgba(color)[3] === 0 && !clippedFill(box)) return;
    const backdrop = haloed || isDrawn ? null : flatBackdrop(box, extent, strangers, ink);
    if (!backdrop) {
      if (isPassageSeen(passage)) uneven.push(passage);
      return;
    }
    const key = `${color} ${large} ${backdrop.key}`;
    const swatch = flat.get(key) ?? { ink: toRgba(color), layers: backdrop.layers, large, passages: [] };
    flat.set(key, swatch);
    swatch.passages.push(passage);
  };
  for (const { box: block, area } of texts().all) {
    const strangers = strangersAt(block, area);
    /** @type {Map<Box, Run[]>} */
    const byOwner = new Map();
    for (const run of block.runs) if (hasWords(run.node.data)) appendTo(byOwner, run.owner, run);
    for (const [owner, runs] of byOwner) {
      if (!isExempt(owner))
        sort(passageOf(owner, runs), area, strangers, () => runs.flatMap(linesOfRun).map(({ ink }) => ink));
    }
  }
  for (const box of scene().controls) {
    const passage = box.shown && !isExempt(box) ? fieldPassage(box) : null;
    const ink = passage && fieldInk(box, paddingArea(box));
    if (passage && ink && hasRoom(ink)) sort(passage, ink, strangersAt(box, ink), () => [ink]);
  }
  swatches = [...flat.values()];
  return { flat: swatches, uneven };
}

/** @type {(passage: Passage) => boolean} */
const isPassageSeen = ({ box, runs }) => (runs.length > 0 ? runs.some(isRunSeen) : isSeen(box));

/** @param {Passage} passage */
export const describePassage = ({ box, color, large }) => ({
  element: describe(speakerFor(box.element)),
  large,
  declared: color,
  aria_hidden: box.ariaHidden || flatClosest(box.element, "[role=img]") !== null,
});

/**
 * The visible text in each of these swatches. An inline element that only inherits the fault is left out.
 * @param {number[]} indexes
 */
export function describeSwatches(indexes) {
  return indexes.map((index) => {
    const passages = swatches[index].passages.filter(isPassageSeen);
    const boxes = new Set(passages.map(({ box }) => box));
    const inheritsIt = (/** @type {Box} */ box) =>
      box.style.inline && box.lineage(box.block.parent).some((above) => above !== box && boxes.has(above));
    return passages.filter(({ box }) => !inheritsIt(box)).map(describePassage);
  });
}
