// Sorts text and icons into what has a provably flat backdrop, by colours, and what needs pixels.

import { textFillOf } from "../conditions/forced-colors.js";
import { grown, hasRoom, unite } from "../core/area.js";
import { isSeen, paddingArea } from "../core/clip.js";
import { alphaOf, toRgba } from "../core/color.js";
import { describe, speakerFor } from "../core/describe.js";
import { isBehindModal } from "../core/layering.js";
import { clippedFill, fieldText, fontSizeOf, hasWords, isReadable, isRunSeen, linesOfRun } from "../core/lines.js";
import { perPass, perScene } from "../core/memo.js";
import { pseudoArea } from "../core/pseudo.js";
import { IS_WEBKIT } from "../core/quirks.js";
import { scene } from "../core/scene.js";
import { appendTo, texts } from "../core/space.js";
import { px } from "../core/style.js";
import { flatClosest, rootOf } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { isInTextFocus } from "../styles/focus.js";
import { flatBackdrop, strangersAt } from "./backdrop.js";
import { icons } from "./icons.js";
import { scaleOf } from "./small-text.js";
import { generatedTexts, isPseudoSeen } from "./text-generated.js";

/** @import { Area } from "../core/area.js" */
/** @import { Rgba } from "../core/color.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { Backdrop, Layer } from "./backdrop.js" */
/** @import { Pseudo } from "../core/pseudo.js" */
/** @import { Part } from "./icon-parts.js" */
/** @import { Icon } from "./icons.js" */

/** WCAG's 18 pt and bold 14 pt, less a rounding error. */
const LARGE_PX = 23.99;
const LARGE_BOLD_PX = 18.66;
const BOLD_WEIGHT = 700;
const MIN_STROKE_PX = 0.5;

/**
 * The text of one element. A field has no runs: its words are its value or its placeholder.
 * @typedef {object} Passage
 * @property {Box} box
 * @property {Run[]} runs
 * @property {string} pseudo The pseudo-element that it is in, if any.
 * @property {string} color
 * @property {Rgba} ink
 * @property {Rgba | null} outline The colour of a stroke around filled letters.
 * @property {boolean} large
 * @property {boolean} haloed
 * @property {boolean} isUntold A placeholder for which WebKit gives the field's own style, so that `ink` is wrong.
 * @property {boolean} [isGenerated] A style sheet writes it.
 * @property {boolean} [isUntyped] It is what would be typed into an empty field.
 * @property {Icon} [icon] It is no text, and `box` is the one that it lies on.
 * @property {Part} [part] That of the icon which has this colour.
 */
/** @typedef {{ ink: Rgba, layers: Layer[], large: boolean, passages: Passage[] }} Swatch */

/** @type {Swatch[]} */
let swatches = [];

/** @type {(box: Box) => boolean} */
const isInactive = perScene((box) => {
  const { element } = box;
  const isOwn = matches(
    element,
    box.control === box ? ":disabled,[aria-disabled=true],.disabled" : ":disabled,[aria-disabled=true]",
  );
  const labelsInactive =
    element instanceof HTMLLabelElement && matches(element.control, ":disabled,[aria-disabled=true]");
  return isOwn || labelsInactive || (box.parent !== null && isInactive(box.parent));
});

/** @type {() => Set<Element>} */
const namersOfInactive = perPass(() => {
  const inactive = document.querySelectorAll("[aria-labelledby]:is(:disabled,[aria-disabled=true])");
  const ids = [...inactive].flatMap((element) => element.getAttribute("aria-labelledby")?.split(/\s+/) ?? []);
  return new Set(ids.flatMap((id) => document.getElementById(id) ?? []));
});

/** @type {(box: Box) => boolean} */
const isExempt = (box) =>
  !isInTextFocus(box) || box.inert || isInactive(box) || namersOfInactive().has(box.element) || isBehindModal(box);

/**
 * A gradient is judged by its first stop.
 * @type {(element: Element, fill: string) => string}
 */
function drawnColor(element, fill) {
  const id = /^url\("#(.*?)"\)/.exec(fill)?.[1];
  const stop = id && rootOf(element).getElementById(id)?.querySelector("stop");
  return stop ? getComputedStyle(stop).stopColor : fill;
}

/**
 * Such as the X of a close button. It is a graphic, which needs the same contrast as large text.
 * @type {(box: Box) => boolean}
 */
const isIconLetter = ({ control }) =>
  Boolean(control?.element.hasAttribute("aria-label")) && /^\s*\p{L}\s*$/u.test(control?.element.textContent ?? "");

/** @type {(box: Box, runs: Run[], style?: CSSStyleDeclaration, pseudo?: string) => Passage} */
function passageOf(box, runs, style = box.computed, pseudo = style === box.computed ? "" : "::placeholder") {
  const isDrawn = box.element instanceof SVGElement;
  const size = (style === box.computed ? fontSizeOf(box) : px(style.fontSize)) * scaleOf(box);
  const fill = isDrawn ? drawnColor(box.element, style.fill) : textFillOf(style);
  const isStroked = px(style.getPropertyValue("-webkit-text-stroke-width")) >= MIN_STROKE_PX;
  const stroke = isStroked ? style.getPropertyValue("-webkit-text-stroke-color") : null;
  const color = stroke && alphaOf(fill) === 0 && !clippedFill(box) ? stroke : fill;
  const [red, green, blue, alpha] = toRgba(color);
  const fade = isDrawn ? Number(style.fillOpacity) : style === box.computed ? 1 : Number(style.opacity);
  return {
    box,
    runs,
    pseudo,
    color,
    ink: [red, green, blue, alpha * fade],
    outline: stroke && stroke !== color ? toRgba(stroke) : null,
    large: isIconLetter(box) || size >= LARGE_PX || (size >= LARGE_BOLD_PX && Number(style.fontWeight) >= BOLD_WEIGHT),
    haloed: style.textShadow !== "none" || (isDrawn && style.stroke !== "none"),
    isUntold: IS_WEBKIT && style !== box.computed && matches(box.element, ":placeholder-shown"),
  };
}

/** @type {(box: Box) => boolean} */
const awaitsTyping = ({ element: field, computed }) =>
  (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) &&
  /^(text|textarea|search|email|url|tel|password|number)$/.test(field.type) &&
  field.value === "" &&
  !field.readOnly &&
  px(computed.fontSize) > 0;

/**
 * A strip through the first line of a field, where its words start.
 * @type {(box: Box, frame: Area) => Area}
 */
export function fieldInk({ element, computed }, frame) {
  const [left, size] = [frame.left + px(computed.paddingLeft) + 2, px(computed.fontSize)];
  const top = frame.top + px(computed.paddingTop);
  const middle =
    element.localName === "textarea" ? top + size * 0.7 : (top + frame.bottom - px(computed.paddingBottom)) / 2;
  const right = Math.min(left + size * 4, frame.right - px(computed.paddingRight));
  return grown({ left, right, top: middle, bottom: middle }, 0, size * 0.3);
}

/**
 * Nothing says where exactly generated words are, so only a flat backdrop can be judged.
 * @type {(pseudo: Pseudo) => { passage: Passage, backdrop: Backdrop } | null}
 */
function onFlatBackdrop(pseudo) {
  const { owner, computed, name } = pseudo;
  const passage = passageOf(owner, [], computed, name);
  if (passage.haloed || computed.backgroundImage !== "none" || computed.filter !== "none") return null;
  const [area, fill, opacity] = [pseudoArea(pseudo), toRgba(computed.backgroundColor), Number(computed.opacity)];
  const isItself = (/** @type {Box} */ other, /** @type {string} */ which) => other === owner && which === name;
  /** @type {Backdrop | null} */
  const behind =
    fill[3] * opacity * owner.opacity === 1
      ? { layers: [], painters: [], solid: true, key: "" }
      : flatBackdrop(owner, area, strangersAt(owner, area, isItself), () => [area]);
  if (!behind || fill[3] === 0) return behind && { passage, backdrop: behind };
  const layers = [{ color: fill, opacity }, ...behind.layers];
  return {
    passage: { ...passage, ink: toRgba(passage.color) },
    backdrop: { ...behind, layers, key: `${fill} ${opacity} ${behind.key}` },
  };
}

/** @type {(icon: Icon, part: Part) => Passage} */
export function iconPassage(icon, part) {
  const { color, pseudo, isFill } = part;
  const box = (isFill && part.box.parent) || part.box;
  const [red, green, blue, alpha] = toRgba(color);
  /** @type {Rgba} */
  const ink = [red, green, blue, (alpha * part.fade * part.box.opacity) / box.opacity];
  return { box, runs: [], pseudo, color, ink, outline: null, large: true, haloed: false, isUntold: false, icon, part };
}

/**
 * Returns the distinct flat colour combinations, and the passages that only pixels can judge.
 * @returns {{ flat: Swatch[], uneven: Passage[] }}
 */
export function sortText() {
  /** @type {Map<string, Swatch>} */
  const flat = new Map();
  /** @type {Passage[]} */
  const uneven = [];
  /** @type {(passage: Passage, backdrop: Backdrop) => void} */
  const addFlat = (passage, { key: paper, layers }) => {
    const { ink, large } = passage;
    const key = `${ink} ${large} ${!passage.icon} ${paper}`;
    const swatch = flat.get(key) ?? { ink, layers, large, passages: [] };
    flat.set(key, swatch);
    swatch.passages.push(passage);
  };
  /** @type {(passage: Passage, extent: Area, strangers: Area[], lines: () => Area[]) => void} */
  const sort = (passage, extent, strangers, lines) => {
    const { box, ink, outline, haloed } = passage;
    if (ink[3] === 0 && (passage.runs.length === 0 || !clippedFill(box))) return;
    const needsPixels = haloed || passage.isUntold || outline || box.element instanceof SVGElement;
    const backdrop = needsPixels ? null : flatBackdrop(box, extent, strangers, lines);
    if (backdrop) addFlat(passage, backdrop);
    else if (isPassageSeen(passage)) uneven.push(passage);
  };
  for (const { box: block, area } of texts().all) {
    const strangers = strangersAt(block, area);
    /** @type {Map<Box, Run[]>} */
    const byOwner = new Map();
    for (const run of block.runs) if (isReadable(run)) appendTo(byOwner, run.owner, run);
    for (const [owner, runs] of byOwner) {
      if (!isExempt(owner))
        sort(passageOf(owner, runs), area, strangers, () => runs.flatMap(linesOfRun).map(({ ink }) => ink));
    }
  }
  for (const box of scene().controls) {
    if (!box.shown || isExempt(box)) continue;
    const words = fieldText(box);
    const passages = [
      ...(words && hasWords(words.text) ? [passageOf(box, [], words.style)] : []),
      ...(awaitsTyping(box) ? [{ ...passageOf(box, []), isUntyped: true }] : []),
    ];
    for (const passage of passages) {
      const ink = fieldInk(box, paddingArea(box));
      if (hasRoom(ink)) sort(passage, ink, strangersAt(box, ink), () => [ink]);
    }
  }
  for (const pseudo of generatedTexts()) {
    const found = !isExempt(pseudo.owner) && isPseudoSeen(pseudo) && onFlatBackdrop(pseudo);
    if (found) addFlat({ ...found.passage, isGenerated: true }, found.backdrop);
  }
  for (const icon of icons().filter(({ control }) => !isExempt(control))) {
    const [passage, area] = [iconPassage(icon, icon.leads[0]), icon.frames.map(({ rect }) => rect).reduce(unite)];
    /** @type {(other: Box, pseudo: string) => boolean} */
    const isOwn = (other, pseudo) => icon.parts.some((part) => part.box.holds(other) && part.pseudo === pseudo);
    const backdrop =
      !icon.isMeasured && flatBackdrop(passage.box, area, strangersAt(passage.box, area, isOwn), () => [area]);
    if (backdrop) addFlat(passage, backdrop);
    else uneven.push(passage);
  }
  swatches = [...flat.values()];
  return { flat: swatches, uneven };
}

/** @type {(passage: Passage) => boolean} */
export const isPassageSeen = ({ box, runs, icon, isGenerated }) =>
  runs.length > 0 ? runs.some(isRunSeen) : Boolean(icon || isGenerated) || isSeen(box);

/** @type {(passage: Passage) => Element} The one that a finding is about. */
export const speakerOf = ({ box, icon }) => icon?.control.element ?? speakerFor(box.element);

/** @param {Passage} passage */
export function describePassage(passage) {
  const { box, color, large, icon } = passage;
  return {
    element: describe(speakerOf(passage)),
    large,
    declared: color,
    aria_hidden: box.ariaHidden || flatClosest(box.element, "[role=img]") !== null,
    pseudo: passage.isGenerated ? passage.pseudo : null,
    is_untyped: passage.isUntyped ?? false,
    icon: icon && { is_logo: icon.isLogo },
  };
}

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
    return passages.filter(({ box, icon }) => icon || !inheritsIt(box)).map(describePassage);
  });
}
