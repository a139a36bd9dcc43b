// Where text really is: line boxes from ranges, not the boxes of its elements.

import { copyArea, grown, hasRoom, heightOf, NOWHERE, unite, widthOf } from "./area.js";
import { reachableInside } from "./clip.js";
import { alphaOf } from "./color.js";
import { perPass, perScene } from "./memo.js";
import { px } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Box, Run } from "./box.js" */

/** A taller box is of text that is turned on its side. */
const MAX_LINE_BOX_EM = 2.5;
/** How tall capitals are. */
const INK_SHARE_OF_LINE_BOX = 0.62;
const INK_EM = 0.72;
/** The sine times the cosine of about three degrees. */
const MAX_UPRIGHT_SKEW = 0.05;

/**
 * One line's part of a run. `ink` is about where the letters are, from capitals to baseline.
 * @typedef {{ run: Run, ink: Area }} Line
 */

/** @type {(box: Box) => number} */
export const fontSizeOf = perPass((box) => px(box.computed.fontSize));

/** @type {(run: Run, range: Range) => Range} */
export function selectRun({ node }, range) {
  range.setStart(node, Math.max(0, node.data.search(/\S/)));
  range.setEnd(node, node.data.trimEnd().length);
  return range;
}

/** @type {Range | null} */
let measuringRange = null;

/** @type {(run: Run) => Iterable<DOMRect>} */
function rectsOf(run) {
  const { element } = run.owner;
  const matrix = element instanceof SVGTextContentElement && element.childNodes.length === 1 && element.getScreenCTM();
  if (!matrix) {
    measuringRange ??= document.createRange();
    return selectRun(run, measuringRange).getClientRects();
  }
  // Not every engine measures a range rightly in a drawing.
  const { p1, p2, p3, p4 } = DOMQuad.fromRect(element.getBBox());
  return [new DOMQuad(...[p1, p2, p3, p4].map((corner) => corner.matrixTransform(matrix))).getBounds()];
}

/**
 * Measured now, whatever the scroll position.
 * @type {(run: Run) => Area[]}
 */
export function liveInk(run) {
  const fontSize = fontSizeOf(run.owner);
  const areas = [];
  for (const rect of rectsOf(run)) {
    if (rect.width < 0.5 || rect.height < 1) continue;
    const isRotated = rect.height > fontSize * MAX_LINE_BOX_EM && !(run.owner.element instanceof SVGElement);
    const inkHeight = isRotated ? rect.height : Math.min(rect.height * INK_SHARE_OF_LINE_BOX, fontSize * INK_EM);
    areas.push(grown(copyArea(rect), 0, (inkHeight - rect.height) / 2));
  }
  return areas;
}

/** @type {(run: Run) => Line[]} */
export const linesOfRun = perPass((run) => liveInk(run).map((ink) => ({ run, ink })));

/** @type {(block: Box) => Line[]} */
export const linesOf = perPass((block) => block.runs.flatMap(linesOfRun));

/** @type {(run: Run) => boolean} */
export const isRunSeen = (run) => linesOfRun(run).some(({ ink }) => hasRoom(reachableInside(run.owner.block, ink)));

/** @type {(block: Box) => boolean} */
const holdsOnlyLines = perScene(
  (block) =>
    !block.style.inline &&
    block.element instanceof HTMLElement &&
    !/flex|grid/.test(block.style.display) &&
    px(block.computed.textIndent) >= 0 &&
    block.children.every((child) => child.style.display.startsWith("inline")),
);

/**
 * A box around all the text of a block. Most blocks hold their text, which saves measuring it.
 * @type {(block: Box) => Area}
 */
export const textExtent = perPass((block) => {
  const { element, rect } = block;
  if (holdsOnlyLines(block) && element.scrollWidth <= widthOf(rect) + 1 && element.scrollHeight <= heightOf(rect) + 1) {
    return rect;
  }
  const lines = linesOf(block);
  return lines.length > 0 ? lines.map(({ ink }) => ink).reduce(unite) : NOWHERE;
});

/** @type {(text: string) => boolean} */
export const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/**
 * An icon font draws a picture for a word, and clear text stands behind a picture of itself.
 * @type {(box: Box) => boolean}
 */
export const showsLetters = perScene((box) => {
  const { computed } = box;
  if (/^[^,]*(\bicons?\b|icomoon|glyphicons|material symbols|awesome)/i.test(computed.fontFamily)) return false;
  if (box.element instanceof SVGElement) return computed.fill !== "none";
  const isStroked = px(computed.getPropertyValue("-webkit-text-stroke-width")) > 0;
  return alphaOf(computed.getPropertyValue("-webkit-text-fill-color")) > 0 || isStroked || clippedFill(box) !== null;
});

/**
 * The element whose background is painted in the letters of this one.
 * @type {(box: Box) => Element | null}
 */
export const clippedFill = perScene((box) =>
  box.computed.backgroundClip.includes("text") ? box.element : box.parent && clippedFill(box.parent),
);

/** @type {(run: Run) => boolean} */
export const isReadable = ({ owner, node }) => hasWords(node.data) && showsLetters(owner);

/**
 * The words that a field shows, which are in no run: its value, or else its placeholder.
 * @type {(box: Box) => { text: string, style: CSSStyleDeclaration } | null}
 */
export function fieldText({ element: field, computed }) {
  if (field instanceof HTMLSelectElement) {
    return field.size <= 1 ? { text: field.selectedOptions[0]?.text ?? "", style: computed } : null;
  }
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return null;
  if (/^(checkbox|radio|range|color|file|image)$/.test(field.type)) return null;
  if (field.value) return { text: field.value, style: computed };
  return field.placeholder ? { text: field.placeholder, style: getComputedStyle(field, "::placeholder") } : null;
}

/**
 * The boxes of slanted text are far larger than its letters.
 * @type {(box: Box) => boolean}
 */
export const isSlanted = perScene(({ style, computed, element, parent }) => {
  if (parent && isSlanted(parent)) return true;
  if (!style.transformed) return /rotate/.test(element.getAttribute("transform") ?? "");
  const { a, b } = new DOMMatrix(computed.transform);
  return Math.abs(a * b) > MAX_UPRIGHT_SKEW || px(computed.rotate) % 90 !== 0;
});
