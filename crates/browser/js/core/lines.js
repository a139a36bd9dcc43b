// Where text really is: line boxes from ranges, not the boxes of its elements.

import { copyArea, grown, hasRoom, heightOf, NOWHERE, unite, widthOf } from "./area.js";
import { reachableInside } from "./clip.js";
import { perPass, perScene } from "./scene.js";
import { px } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Box, Run } from "./scene.js" */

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

/**
 * Measured now, whatever the scroll position.
 * @type {(run: Run) => Area[]}
 */
export function liveInk(run) {
  measuringRange ??= document.createRange();
  const fontSize = fontSizeOf(run.owner);
  const areas = [];
  for (const rect of selectRun(run, measuringRange).getClientRects()) {
    if (rect.width < 0.5 || rect.height < 1) continue;
    const isRotated = rect.height > fontSize * 2.5 && !(run.owner.element instanceof SVGElement);
    const inkHeight = isRotated ? rect.height : Math.min(rect.height * 0.62, fontSize * 0.72);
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
