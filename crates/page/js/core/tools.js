// A dev server's tools, which `preload/tools.js` lists and hides. What reads hidden elements too must pass them by.

import { flatClosest } from "./tree.js";

/** @type {(element: Element) => boolean} */
export const isOfTool = (element) =>
  globalThis.pageglassTools !== undefined && flatClosest(element, globalThis.pageglassTools) !== null;
