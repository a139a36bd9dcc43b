// What a config names by selector: secrets, dynamic content, and elements whose findings are ignored.

import { elementOf } from "../core/describe.js";
import { adoptSheet } from "../core/sheet.js";
import { isOfTool } from "../core/tools.js";
import { flatClosest } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { openRoots } from "../drive/find.js";

/** With no contrast everything is one grey, and the background makes it a whole box. */
const GREY_BOX = "filter:contrast(0)!important;background:#888!important;transition:none!important";

/** @type {(() => void) | null} */
let unpaintBoxes = null;

/** @type {(selectors: string[]) => Element[]} */
export const matchingAny = (selectors) =>
  selectors.length === 0
    ? []
    : openRoots()
        .flatMap((root) => [...root.querySelectorAll(selectors.join())])
        .filter((element) => !isOfTool(element));

/** @type {(selectors: string[]) => string | undefined} */
export const firstMalformed = (selectors) =>
  selectors.find((selector) => {
    try {
      matches(document.createElement("p"), selector);
      return false;
    } catch {
      return true;
    }
  });

/** @param {string[]} selectors With none, the last paint is only taken away. */
export function paintOver(selectors) {
  unpaintBoxes?.();
  unpaintBoxes = selectors.length === 0 ? null : adoptSheet(`${selectors.join()}{${GREY_BOX}}`, openRoots());
}

/** @type {(root: Node) => string[]} */
function textsBelow(root) {
  const [texts, walker] = [/** @type {string[]} */ ([]), document.createTreeWalker(root)];
  for (let node = /** @type {Node | null} */ (root); node; node = walker.nextNode()) {
    if (node instanceof Text && !matches(node.parentElement, "script,style")) texts.push(node.data.trim());
    if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) texts.push(node.value);
    if (node instanceof HTMLImageElement) texts.push(node.alt.trim());
  }
  return texts.filter(Boolean).map((text) => text.toWellFormed());
}

/**
 * The texts of these elements, and if wanted all text, for patterns to search.
 * @type {(selectors: string[], wantsAll: boolean) => [string[], string]}
 */
export const concealedText = (selectors, wantsAll) => [
  matchingAny(selectors).flatMap(textsBelow).slice(0, 500),
  wantsAll ? openRoots().flatMap(textsBelow).join("\n") : "",
];

/** @type {(named: number | string, selector: string) => boolean} */
export function isWithin(named, selector) {
  const element = typeof named === "number" ? elementOf(named) : document.querySelector(named.split(" >>> ")[0]);
  return element !== null && flatClosest(element, selector) !== null;
}
