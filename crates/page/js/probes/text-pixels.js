// Stages text for two screenshots: one with a solid block of its colour in its place, one without it.
// An icon is left as it is in the first. Every opacity, filter, blend and overlay then applies to both, and no pixel is anti-aliased.

import {
  centreOf,
  copyArea,
  encloses,
  fromRect,
  grown,
  hasRoom,
  intersect,
  overlaps,
  scaled,
  toRect,
  unite,
  viewportArea,
} from "../core/area.js";
import { selectorOf } from "../core/describe.js";
import { floatingLayerOf } from "../core/layering.js";
import { clippedFill, fontSizeOf, isSlanted, liveInk, selectRun } from "../core/lines.js";
import { boxOf } from "../core/scene.js";
import { bringIntoView, restoreScroll } from "../core/scroll.js";
import { adoptSheet } from "../core/sheet.js";
import { isSolidAt } from "../core/solid.js";
import { appendTo } from "../core/space.js";
import { clips } from "../core/style.js";
import { rootOf, stackAt } from "../core/tree.js";
import { paintsSomething } from "./backdrop.js";
import { hasFade } from "./edges.js";
import { frameScale } from "./frames.js";
import { describePassage, fieldInk, sortText } from "./text-colors.js";

/** @import { Rect } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Rgba } from "../core/color.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Passage } from "./text-colors.js" */

/**
 * `sampled` counts the lines already dealt with, of text that is taller than the screen.
 * @typedef {Passage & { described: ReturnType<typeof describePassage>, fill: Element | null, sampled: number }} Pending
 */

/** @type {Pending[]} */
let waiting = [];
/** @type {typeof waiting} */
let staged = [];
/** @type {string[]} */
let inkColors = [];
/** @type {(() => void)[]} */
let undoStaging = [];
/** @type {(() => void) | null} */
let dropHighlightSheet = null;

/** Highlights do not reach fields or SVG, whose text is hidden throughout and judged by its declared colour. */
const UNREACHED_TEXT =
  "input,textarea,select,::placeholder{-webkit-text-fill-color:transparent!important;transition:none!important}" +
  "svg :is(text,tspan,textPath){fill:transparent!important;transition:none!important}";

export function surveyText() {
  const { flat, uneven } = sortText();
  waiting = uneven.map((passage) => ({
    ...passage,
    described: describePassage(passage),
    fill: passage.icon ? null : clippedFill(passage.box),
    sampled: 0,
  }));
  inkColors = [...new Set(waiting.map(({ color }) => color))];
  const told = flat.map(({ passages: [{ icon }], ...colors }) => ({ ...colors, is_icon: icon !== undefined }));
  return { flat: told, uneven: waiting.length };
}

/** @type {(passage: Pending) => Area[]} */
function inkNow({ box, runs, sampled, icon }) {
  if (icon) return [icon.frames.map(({ element }) => copyArea(element.getBoundingClientRect())).reduce(unite)];
  return runs.length > 0 ? runs.flatMap(liveInk).slice(sampled) : [fieldInk(box, box.element.getBoundingClientRect())];
}

/** @type {(passage: Passage) => boolean} */
const isHighlightable = ({ box, runs }) => runs.length > 0 && !(box.element instanceof SVGElement);

/**
 * In the pixels of a screenshot, from this document's corner.
 * @type {(area: Area) => Rect}
 */
const onScreen = (area) => toRect(scaled(area, frameScale()));

/**
 * Scrolls to the next text that needs pixels. Returns where it is in this viewport, if any is left.
 * @returns {Rect | null}
 */
export function scrollToUnevenText() {
  const [lead] = waiting;
  if (!lead) return null;
  const locate = () => inkNow(lead)[0] ?? lead.box.element.getBoundingClientRect();
  if (linesInView(lead, viewportArea()).length < inkNow(lead).length) {
    bringIntoView(lead.box.block.innerPlane(), locate, 0.2);
  }
  if (linesInView(lead, viewportArea()).length === 0) bringIntoView(lead.box.block.innerPlane(), locate, 0.5);
  return onScreen(locate());
}

/**
 * The lines that show now, clear of any bar that merely floats over them at this scroll position.
 * @type {(passage: Pending, window: Area) => { ink: Area, index: number, isScreened: boolean }[]}
 */
function linesInView(passage, window) {
  const { block } = passage.box;
  let port = window;
  for (let box = /** @type {Box | null} */ (clips(block.style) ? block : block.clipper); box; box = box.clipper) {
    const { left, right, top, bottom } = box.element.getBoundingClientRect();
    const [x, y] = [box.style.overflowX !== "visible", box.style.overflowY !== "visible"];
    port = intersect(port, { ...port, ...(x && { left, right }), ...(y && { top, bottom }) });
  }
  return inkNow(passage).flatMap((line, index) => {
    const ink = intersect(line, port);
    if (line.top < port.top - 1 || line.bottom > port.bottom + 1 || !hasRoom(ink)) return [];
    const stack = stackAt(...centreOf(ink)).flatMap((element) => boxOf(element) ?? []);
    const depth = stack.findIndex((box) => box === passage.box || box === block || passage.icon?.control.holds(box));
    // Text that lets clicks through is not in the stack, and only the topmost box may then be in its way.
    const inFront = stack.slice(0, depth < 0 ? 1 : depth);
    const floats = (/** @type {Box} */ box) => floatingLayerOf(box)?.holds(passage.box) === false;
    if (inFront.some((box) => floats(box) && paintsSomething(box) && !spansScreen(box))) return [];
    return [{ ink, index, isScreened: depth > 0 && inFront.some((box) => isSolidAt(box, ink)) }];
  });
}

/**
 * No scrolling gets text clear of such a layer, so it is judged as it shows through.
 * @type {(box: Box) => boolean}
 */
const spansScreen = ({ element }) => encloses(element.getBoundingClientRect(), viewportArea());

/**
 * Only the middle of a slanted line's box is sure to be on the line.
 * @type {(box: Box, ink: Area) => Area}
 */
function surelyInked(box, ink) {
  const [[x, y], reach] = [centreOf(ink), fontSizeOf(box) / 4];
  return isSlanted(box) ? grown({ left: x, right: x, top: y, bottom: y }, reach, reach) : ink;
}

/**
 * A teaser or a scroller's edge fades on purpose, so its text is judged at its own strength.
 * @type {(passage: Pending) => boolean}
 */
const fadesOut = ({ box, fill }) =>
  !fill && [...box.block.lineage().slice(0, 2), box.clipper].some((near) => near && hasFade(near));

/**
 * Takes all the waiting text that shows in `window`, and says where its lines are.
 * @param {Rect} window
 */
export function stageUnevenText(window) {
  const port = intersect(scaled(fromRect(window), 1 / frameScale()), viewportArea());
  const taken = waiting.flatMap((passage, index) => {
    if (index > 0 && !overlaps(port, passage.box.element.getBoundingClientRect())) return [];
    const lines = linesInView(passage, port);
    return index === 0 || lines.length === inkNow(passage).length ? [{ passage, lines }] : [];
  });
  staged = taken.map(({ passage }) => passage);
  const done = new Set(staged);
  waiting = waiting.filter((passage) => !done.has(passage));
  const [lead] = taken;
  const reached = (lead?.lines.at(-1)?.index ?? Infinity) + 1;
  if (lead && reached < inkNow(lead.passage).length) {
    waiting.unshift({ ...lead.passage, sampled: lead.passage.sampled + reached });
  }
  return taken.map(({ passage, lines }) => {
    const { box, ink, outline, haloed, icon } = passage;
    const faded = (/** @type {Rgba} */ [red, green, blue, alpha]) => [red, green, blue, alpha * box.opacity];
    return {
      ...passage.described,
      lines: lines
        .filter(({ isScreened }) => !isScreened)
        .map((line) => onScreen(icon ? line.ink : surelyInked(box, line.ink))),
      haloed,
      ink: faded(ink),
      outline: outline && faded(outline),
      is_image: icon?.parts.some(({ property }) => property === "") ?? false,
      ink_is_painted: icon ? icon.isMeasured : (isHighlightable(passage) || passage.isUntold) && !fadesOut(passage),
      blended: box.lineage().some(({ computed }) => computed.mixBlendMode !== "normal"),
    };
  });
}

/** @param {"ink" | "paper"} what */
export function paintStagedText(what) {
  for (const undo of undoStaging.splice(0)) undo();
  const hidden = "color:transparent;-webkit-text-fill-color:transparent";
  dropHighlightSheet ??= adoptSheet(
    `${UNREACHED_TEXT}::highlight(pageglass-paper){${hidden}}` +
      inkColors.map((color, index) => `::highlight(pageglass-${index}){${hidden};background-color:${color}}`).join(""),
  );
  /** @type {Map<string, Range[]>} */
  const ranges = new Map();
  for (const passage of staged.filter(isHighlightable)) {
    const name = `pageglass-${what === "ink" ? inkColors.indexOf(passage.color) : "paper"}`;
    for (const run of passage.runs) appendTo(ranges, name, selectRun(run, document.createRange()));
  }
  for (const [name, list] of ranges) CSS.highlights.set(name, new Highlight(...list));
  undoStaging.push(() => [...ranges.keys()].map((name) => CSS.highlights.delete(name)));
  if (what === "ink" && staged.some(({ isUntold }) => isUntold)) {
    undoStaging.push(adoptSheet("::placeholder{background-color:currentcolor!important}"));
  }
  // Text filled with its own background is made solid by unclipping that background.
  for (const fill of new Set(staged.flatMap((passage) => passage.fill ?? []))) {
    overrule(fill, "", what === "ink" ? "background-clip:border-box" : "background:none");
  }
  for (const { icon } of what === "paper" ? staged : []) {
    const hidings = new Map(icon?.parts.map(({ box, hiding }) => [`${box.index} ${hiding}`, { box, hiding }]));
    for (const { box, hiding } of hidings.values()) overrule(box.element, ...hiding);
  }
}

/** @type {(element: Element, suffix: string, declarations: string) => void} */
function overrule(element, suffix, declarations) {
  const selector = selectorOf(element).split(" >>> ").at(-1);
  // An important declaration in a layer outranks the page's own, whatever their specificity.
  const body = `${declarations};transition:none;`.replaceAll(";", "!important;");
  undoStaging.push(adoptSheet(`@layer{${selector}${suffix}{${body}}}`, [rootOf(element)]));
}

/** @returns {number} How many passages were never staged. */
export function endUnevenText() {
  for (const undo of undoStaging) undo();
  dropHighlightSheet?.();
  restoreScroll();
  const left = waiting.length;
  [undoStaging, dropHighlightSheet, staged, waiting] = [[], null, [], []];
  return left;
}
