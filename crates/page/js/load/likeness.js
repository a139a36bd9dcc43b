// Lets two loads of a page stand in for each other: their elements get the same handles, and a digest tells that they are alike.

import { reshapedCount } from "../conditions/sizes.js";
import { switchCount } from "../conditions/switches.js";
import { handleCount, handleOf } from "../core/describe.js";
import { beginSweepPass, scene } from "../core/scene.js";
import { flatChildren } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { readableRules } from "../styles/sheets.js";

/** Their number and order may differ from one load to the next, and none has a box. */
const UNNUMBERED = "script,style,link,template,noscript";
/** So many cost about as much in the search for causes as an element does. */
const RULES_OF_AN_ELEMENT = 2;

function numberElements() {
  const skipped = [UNNUMBERED, globalThis.pageglassTools ?? []].flat().join();
  /** @type {Node[]} */
  const pending = [document.documentElement];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!(node instanceof Element) || matches(node, skipped)) continue;
    handleOf(node);
    for (const child of flatChildren(node).reverse()) pending.push(child);
  }
}

function weigh() {
  numberElements();
  const rules = [...document.styleSheets].reduce((sum, sheet) => sum + (readableRules(sheet)?.length ?? 0), 0);
  return handleCount() + Math.round(rules / RULES_OF_AN_ELEMENT);
}

/** @returns {string} A digest of each rendered element with its handle, attributes, words, colours and box. */
function likeness() {
  numberElements();
  beginSweepPass();
  let [one, other] = [1, 1];
  const add = (/** @type {string} */ text) => {
    for (let at = 0; at < text.length; at++) {
      one = Math.imul(one ^ text.charCodeAt(at), 16777619);
      other = (Math.imul(other, 31) + text.charCodeAt(at)) | 0;
    }
  };
  for (const box of scene().boxes) {
    const { element, runs, style } = box;
    add(`${handleOf(element)} ${element.localName} ${style.background} ${style.opacity}`);
    for (const name of element.getAttributeNames()) add(`${name} ${element.getAttribute(name)}`);
    for (const { node } of runs) add(node.data);
    if (box.block === box) add(Object.values(box.rect).join());
  }
  return `${scene().boxes.length} ${one} ${other}`;
}

/** @returns {number[]} These grow when a script does something at a new width that it has done at no other. */
const scriptEffects = () => [handleCount(), switchCount(), reshapedCount()];

export const replicas = { handleCount, likeness, scriptEffects, weigh };
