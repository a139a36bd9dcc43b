// Prints each fault's marks, and the shares.

import { FAMILIES } from "./kinds.js";
import { asRule, block } from "./sources.js";

/** @import { Fault } from "./choose.js" */
/** @import { Family } from "./kinds.js" */
/** @import { Finding } from "./score.js" */
/** @import { Lines } from "./sources.js" */

/**
 * @typedef {object} Marks
 * @property {boolean} found
 * @property {boolean | null} range Null where the fault has none.
 * @property {boolean} line
 * @property {boolean} selector The right line or, for a deleted declaration, another rule for the same selector.
 * @property {boolean} fix
 * @property {boolean} harmful
 */

/** @typedef {{ marks: Marks, guilty: Lines, hits: Finding[], shortfall?: string }} Result */

/** @type {(keyof Marks)[]} */
const COLUMNS = ["found", "range", "line", "selector", "fix", "harmful"];
/** In percent of the faults. */
const [LEAST_LINES, LEAST_FIXES, MOST_HARMFUL] = [85, 75, 2];

/** @type {(fault: Fault) => string} */
export const title = ({ number, site, page, family, kind, symptom, at, widths }) =>
  `${number} ${site} ${page}, ${family} ${kind}: ${symptom} at ${at} (${widths.map((span) => span.join("-"))})`;

/** @type {(fault: Fault) => string} */
export const change = ({ edit }) => (edit.remove ? asRule(edit, `lost ${block([edit.remove])}`) : asRule(edit));

/** @type {(fault: Fault, result: Result, folder: string) => void} */
export function printResult(fault, { marks, guilty, hits, shortfall }, folder) {
  const missed = /** @type {const} */ (["found", "range", "line", "fix"]).filter((name) => marks[name] === false);
  console.log(`${missed.length > 0 ? `MISSED ${missed}` : "ok"}${marks.harmful ? " HARMFUL" : ""}  ${title(fault)}`);
  if (missed.length === 0) return;
  console.log(`    planted  ${change(fault)}\n             ${folder}/${guilty.file}:${guilty.from}`);
  for (const { rule, message, widths, cause, fix, no_fix } of hits.slice(0, 3)) {
    const details = {
      finding: `${rule} ${message} at ${widths.map((span) => span.join("-"))}`,
      cause: cause && `${cause.file}:${cause.line} ${cause.selector} { ${cause.property}: ${cause.value} }`,
      why: cause?.why,
      missing: cause?.missing,
      fix: fix && `${fix.change} (${fix.verified ? "verified" : fix.note})`,
      no_fix,
    };
    for (const [name, value] of Object.entries(details))
      if (value) console.log(`    ${name.padEnd(8)} ${typeof value === "string" ? value : JSON.stringify(value)}`);
  }
  if (shortfall) console.log(`    wrong    ${shortfall}`);
}

/**
 * Returns whether the targets are met.
 * @param {(Marks & { family: Family })[]} all
 */
export function printShares(all) {
  /** @type {(marks: Marks[], name: keyof Marks) => { percent: number, text: string }} */
  const share = (marks, name) => {
    const judged = marks.filter((one) => one[name] !== null);
    const count = judged.filter((one) => one[name]).length;
    const percent = (100 * count) / Math.max(1, judged.length);
    return { percent, text: `${count}/${judged.length} ${Math.round(percent)}%` };
  };
  const row = (/** @type {string[]} */ cells) =>
    console.log(
      cells
        .map((cell) => cell.padEnd(12))
        .join("")
        .trimEnd(),
    );
  console.log();
  row(["", ...COLUMNS]);
  for (const family of [...FAMILIES, "all"]) {
    const marks = all.filter((one) => family === "all" || one.family === family);
    if (marks.length > 0) row([family, ...COLUMNS.map((name) => share(marks, name).text)]);
  }
  row(["target", "", "", `>= ${LEAST_LINES}%`, "", `>= ${LEAST_FIXES}%`, `<= ${MOST_HARMFUL}%`]);
  return (
    share(all, "line").percent >= LEAST_LINES &&
    share(all, "fix").percent >= LEAST_FIXES &&
    share(all, "harmful").percent <= MOST_HARMFUL
  );
}
