// Words that lie on several lines, and blocks so narrow that each line is a word.

import { heightOf, rounded, widthOf } from "../core/area.js";
import { declaredValues } from "../core/declared.js";
import { describeInScene, speakerFor } from "../core/describe.js";
import { isLockedAway } from "../core/layering.js";
import { fontSizeOf, isReadable, isRunSeen, isSlanted, linesOf, linesOfRun } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { scene } from "../core/scene.js";
import { px } from "../core/style.js";
import { closest } from "../core/unshadowed.js";

/** @import { BrokenWords } from "../artifacts.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

/** @typedef {{ run: Run, start: number, end: number }} Word */

const MAX_BLOCKS = 80;
const MAX_WORDS_MEASURED = 80;
const MAX_BROKEN = 12;
/** No letter of a word is wider on average, and no block pads its lines more, than this. */
const LETTER_EM = 0.7;
const PADDING_PX = 48;
const MAX_COLUMN_EM = 6;
const MIN_COLUMN_LINES = 5;
/** Two lines are higher. */
const ONE_LINE_EM = 1.7;

/** Letters alone, between spaces and punctuation: no address, hash or name from a program. */
const WORD = /(?<=^|\s)([("'“‘„«¿¡]*)(\p{L}[\p{Ll}\p{Lo}\p{M}]{2,}|\p{Lu}{4,})(?=[)"'”’»,.;:!?]*(\s|$))/gu;
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;

/** @type {(block: Box) => Word[]} */
const wordsOf = perScene((block) =>
  block.runs.filter(isReadable).flatMap((run) =>
    [...run.node.data.slice(0, MAX_WORDS_MEASURED * 10).matchAll(WORD)].map((found) => {
      const start = found.index + found[1].length;
      return { run, start, end: start + found[2].length };
    }),
  ),
);

/** @type {(block: Box) => number} */
const longestWordOf = perScene((block) =>
  wordsOf(block).reduce((most, { start, end }) => Math.max(most, end - start), 0),
);

/** @type {(block: Box) => boolean} */
const breaksAll = perScene((block) =>
  [...new Set(block.runs.map(({ owner }) => owner))].some(({ computed }) => computed.wordBreak === "break-all"),
);

/** @type {(built: Scene) => Box[]} */
const candidates = perScene((built) =>
  built.textBlocks.filter((block) => !block.inert && block.element instanceof HTMLElement),
);

/** @returns {BrokenWords[]} */
export function brokenWords() {
  const found = [];
  for (const block of candidates(scene())) {
    if (found.length >= MAX_BLOCKS) break;
    if (!mayBeCramped(block)) continue;
    const [lines, font] = [linesOf(block), fontSizeOf(block)];
    if (lines.length < 2 || isSlanted(block) || block.computed.writingMode !== "horizontal-tb") continue;
    const measure = Math.max(...lines.map(({ ink }) => ink.right)) - Math.min(...lines.map(({ ink }) => ink.left));
    const broken = brokenIn(block, measure);
    const isColumn = lines.length >= MIN_COLUMN_LINES && measure <= font * MAX_COLUMN_EM && isWrapped(block);
    if ((broken.length > 0 || isColumn) && block.runs.some(isRunSeen) && !isLockedAway(block)) {
      found.push(describeBlock(block, broken, measure));
    }
  }
  return found;
}

/** @type {(block: Box) => boolean} */
function mayBeCramped(block) {
  const [width, height] = [widthOf(block.rect), heightOf(block.rect)];
  const font = height > 0 ? fontSizeOf(block) : 0;
  if (height < font * ONE_LINE_EM) return false;
  // The text of a flex or grid box has only a part of its width.
  if (/flex|grid/.test(block.style.display) || breaksAll(block)) return true;
  return width < font * 20 && width < font * Math.max(MAX_COLUMN_EM, longestWordOf(block) * LETTER_EM) + PADDING_PX;
}

/**
 * Its lines end for want of room, and not where its author ended them.
 * @type {(block: Box) => boolean}
 */
const isWrapped = (block) =>
  !/^pre|break-spaces/.test(block.computed.whiteSpace) &&
  block.runs.some((run) => linesOfRun(run).length >= MIN_COLUMN_LINES);

/** @type {(block: Box, measure: number) => string[][]} */
function brokenIn(block, measure) {
  const range = document.createRange();
  const mayBreak = (/** @type {Word} */ { run, start, end }) =>
    linesOfRun(run).length > 1 && (breaksAll(block) || (end - start) * fontSizeOf(run.owner) > measure);
  const broken = [];
  for (const word of wordsOf(block).filter(mayBreak).slice(0, MAX_WORDS_MEASURED)) {
    range.setStart(word.run.node, word.start);
    range.setEnd(word.run.node, word.end);
    const parts = range.getClientRects().length > 1 ? partsOf(word, range) : [];
    if (parts.length > 1) broken.push(parts);
    if (broken.length >= MAX_BROKEN) break;
  }
  return broken;
}

/** @type {(word: Word, range: Range) => string[]} */
function partsOf({ run: { node, owner }, start, end }, range) {
  /** @type {string[]} */
  const parts = [];
  let [at, lineBottom] = [start, -Infinity];
  for (const letter of node.data.slice(start, end)) {
    range.setStart(node, at);
    at += letter.length;
    range.setEnd(node, at);
    // The first letter of a line may have an empty box at the end of the line before.
    const bottom = [...range.getClientRects()].findLast(({ width }) => width > 0)?.bottom ?? lineBottom;
    if (parts.length === 0 || bottom - lineBottom > fontSizeOf(owner) / 2) parts.push("");
    parts[parts.length - 1] += letter;
    lineBottom = bottom;
  }
  return parts;
}

/** @type {(block: Box, broken: string[][], measure: number) => BrokenWords} */
function describeBlock(block, broken, measure) {
  const owners = [...new Set(block.runs.filter((run) => linesOfRun(run).length > 1).map(({ owner }) => owner))];
  const text = block.runs.map(({ node }) => node.data).join(" ");
  const table = block
    .lineage()
    .find(({ element, style }) => element.localName === "table" || style.display === "table");
  const [width] = declaredValues(block.element, ["width"]);
  return {
    element: describeInScene(speakerFor((owners.length === 1 ? owners[0] : block).element)),
    table: table ? describeInScene(table.element) : null,
    broken,
    words: text.split(/\s+/).filter(Boolean).length,
    lines: new Set(linesOf(block).map(({ ink }) => Math.round(ink.top))).size,
    measure: rounded(measure),
    font_px: fontSizeOf(block),
    is_hyphenated: owners.some(({ computed }) => computed.hyphens === "auto"),
    is_code: owners.every(
      ({ element, computed }) => /monospace/.test(computed.fontFamily) || closest(element, "code,pre,kbd,samp"),
    ),
    has_unspaced_script: UNSPACED.test(text),
    given_width: width.endsWith("px") && px(width) > 0 ? px(width) : null,
  };
}
