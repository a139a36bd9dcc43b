// What Rust can call to read a driven page's content.

import { renderedHtml } from "./article.js";
import { winningStyles } from "./cascade.js";
import { extractRecords } from "./records.js";
import { endShot, maskSecretFields, stageShot, stageWholePage } from "./shot.js";
import { elementWithUid } from "./uids.js";

/** @type {Record<string, (...args: never[]) => unknown>} */
export const READING_FUNCTIONS = {
  endShot,
  extractRecords,
  renderedHtml,
  stageShot,
  stageWholePage,
  maskSecretFields,
  winningStyles: (/** @type {number} */ uid, /** @type {string[]} */ wanted) =>
    winningStyles(elementWithUid(uid), wanted),
};
