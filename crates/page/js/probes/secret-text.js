// Paints over secrets that the page shows as text. A highlight changes neither the DOM nor the layout.

import { selectorOf } from "../core/describe.js";
import { scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { holdsSecret, SHORTEST_UNMISTAKABLE } from "./secrets.js";

const HIGHLIGHT = "pageglass-secret";
const COVER = `::highlight(${HIGHLIGHT}){color:transparent;background-color:#444;text-shadow:none}`;

/** @type {(() => void)[]} */
const coverRemovers = [];

/** @type {(node: Node, start: number, secret: string, announcement: RegExp) => boolean} */
function standsAsValue(node, start, secret, announcement) {
  const text = node.nodeValue ?? "";
  const [before, after] = [text.slice(0, start), text.slice(start + secret.length)];
  const clause = /^ (is|was|ist|est|es) [^.,;\n]{0,30}/.exec(after)?.[0] ?? "";
  const isAnnounced = announcement.test(before) || announcement.test(clause);
  return !/\w$/.test(before) && !/^\w/.test(after) && (text.trim() === secret || isAnnounced);
}

/** @type {(node: Node, secret: string, announcement: RegExp) => Range[]} */
function rangesOfSecret(node, secret, announcement) {
  const text = node.nodeValue ?? "";
  const ranges = [];
  for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
    if (secret.length < SHORTEST_UNMISTAKABLE && !standsAsValue(node, start, secret, announcement)) continue;
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, start + secret.length);
    ranges.push(range);
  }
  return ranges;
}

/**
 * @param {string[]} secrets With none, the last cover is only taken away.
 * @param {string} announces A pattern for the words that come before a short one.
 */
export function coverSecretText(secrets, announces = "") {
  for (const remove of coverRemovers.splice(0)) remove();
  CSS.highlights.delete(HIGHLIGHT);
  if (secrets.length === 0) return;
  const [highlight, announcement] = [new Highlight(), new RegExp(announces, "i")];
  for (const root of scene().roots) {
    // No highlight reaches into a field.
    for (const field of /** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll("input,textarea"))) {
      if (field.type === "password" || !secrets.some((secret) => holdsSecret(field.value, secret))) continue;
      const selector = selectorOf(field).split(" >>> ").at(-1);
      coverRemovers.push(adoptSheet(`${selector}{-webkit-text-security:disc!important}`, [root]));
    }
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      for (const range of secrets.flatMap((secret) => rangesOfSecret(walker.currentNode, secret, announcement)))
        highlight.add(range);
    }
  }
  if (highlight.size === 0) return;
  CSS.highlights.set(HIGHLIGHT, highlight);
  coverRemovers.push(adoptSheet(COVER));
}
