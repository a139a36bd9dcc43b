// Stages text for two screenshots: one with a solid block of its colour in its place, one without it.
// Every opacity, filter, blend and overlay then applies to both, and no pixel is anti-aliased.

import { centreOf, encloses, fromRect, hasRoom, intersect, toRect, viewportArea } from "../core/area.js";
import { toRgba } from "../core/color.js";
import { liveInk, selectRun } from "../core/lines.js";
import { boxOf } from "../core/scene.js";
import { bringIntoView, restoreScroll } from "../core/scroll.js";
import { adoptSheet } from "../core/sheet.js";
import { appendTo } from "../core/space.js";
import { clips } from "../core/style.js";
import { stackAt } from "../core/tree.js";
import { clippedFill, describePassage, fieldInk, sortText } from "./text-colors.js";

/** @import { Area, Rect } from "../core/area.js" */
/** @import { Box } from "../core/scene.js" */
/** @import { Passage } from "./text-colors.js" */

/** @type {(Passage & { described: ReturnType<typeof describePassage>, fill: Element | null })[]} */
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
    fill: clippedFill(passage.box),
  }));
  inkColors = [...new Set(waiting.map(({ color }) => color))];
  return { flat: flat.map(({ ink, layers, large }) => ({ ink, layers, large })), uneven: waiting.length };
}

/** @type {(passage: Passage) => Area[]} */
const inkNow = ({ box, runs }) =>
  runs.length > 0 ? runs.flatMap(liveInk) : [fieldInk(box, box.element.getBoundingClientRect())];

/** @type {(passage: Passage) => boolean} */
const isHighlightable = ({ box, runs }) => runs.length > 0 && !(box.element instanceof SVGElement);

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
  return toRect(locate());
}

/** @type {(box: Box) => Box | undefined} */
const floatingLayerOf = (box) =>
  box.lineage().find(({ style }) => style.position === "fixed" || style.position === "sticky");

/**
 * The lines that show now, clear of any bar that merely floats over them at this scroll position.
 * @type {(passage: Passage, window: Area) => Area[]}
 */
function linesInView(passage, window) {
  const { block } = passage.box;
  let port = window;
  for (let box = /** @type {Box | null} */ (clips(block.style) ? block : block.clipper); box; box = box.clipper) {
    const { left, right, top, bottom } = box.element.getBoundingClientRect();
    const [x, y] = [box.style.overflowX !== "visible", box.style.overflowY !== "visible"];
    port = intersect(port, { ...port, ...(x && { left, right }), ...(y && { top, bottom }) });
  }
  return inkNow(passage)
    .filter((ink) => ink.top >= port.top - 1 && ink.bottom <= port.bottom + 1)
    .map((ink) => intersect(ink, port))
    .filter((ink) => {
      const hit = hasRoom(ink) ? boxOf(stackAt(...centreOf(ink))[0]) : null;
      const layer = hit && floatingLayerOf(hit);
      return hit !== null && (!layer || layer.holds(passage.box));
    });
}

/**
 * Takes all the waiting text that shows in `window`, and says where its lines are.
 * @param {Rect} window
 */
export function stageUnevenText(window) {
  const port = intersect(fromRect(window), viewportArea());
  const taken = waiting.flatMap((passage, index) => {
    if (index > 0 && !encloses(port, passage.box.element.getBoundingClientRect())) return [];
    const lines = linesInView(passage, port);
    return index === 0 || lines.length === inkNow(passage).length ? [{ passage, lines }] : [];
  });
  staged = taken.map(({ passage }) => passage);
  const done = new Set(staged);
  waiting = waiting.filter((passage) => !done.has(passage));
  return taken.map(({ passage, lines }) => {
    const [red, green, blue, alpha] = toRgba(passage.color);
    return {
      ...passage.described,
      lines: lines.map(toRect),
      haloed: passage.haloed,
      ink: [red, green, blue, alpha * passage.box.opacity],
      ink_is_painted: isHighlightable(passage),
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
  // Text filled with its own background is made solid by unclipping that background.
  for (const fill of new Set(staged.flatMap((passage) => passage.fill ?? []))) {
    const frame =
      what === "ink" ? { backgroundClip: "border-box" } : { backgroundImage: "none", backgroundColor: "transparent" };
    const override = fill.animate([frame, frame], { fill: "both" });
    undoStaging.push(() => override.cancel());
  }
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
