// Lets two loads of a page stand in for each other: their elements get the same handles, and a digest tells that they are alike.

import { reshapedCount } from "../conditions/sizes.js";
import { switchCount } from "../conditions/switches.js";
import { handleCount, handleOf } from "../core/describe.js";
import { beginSweepPass, scene } from "../core/scene.js";
import { flatChildren } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { readableRules, sheetsOf } from "../styles/sheets.js";

/** Their number and order may differ from one load to the next, and none has a box. */
const UNNUMBERED = "script,style,link,template,noscript";
/** Never shown, and often new with each load. */
const TOKEN_HOLDERS = "input[type=hidden i],meta:not([name=viewport i])";
/** So many cost about as much in the search for causes as an element does. */
const RULES_OF_AN_ELEMENT = 2;

/** @type {(visit?: (node: Node) => void) => void} */
function numberElements(visit) {
  const skipped = [UNNUMBERED, globalThis.pageglassTools ?? []].flat().join();
  /** @type {Node[]} */
  const pending = [document.documentElement];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node instanceof Element && matches(node, skipped)) continue;
    visit?.(node);
    if (!(node instanceof Element)) continue;
    handleOf(node);
    for (const child of flatChildren(node).reverse()) pending.push(child);
  }
}

function weigh() {
  numberElements();
  const rules = [...document.styleSheets].reduce((sum, sheet) => sum + (readableRules(sheet)?.length ?? 0), 0);
  return handleCount() + Math.round(rules / RULES_OF_AN_ELEMENT);
}

/** @type {WeakMap<CSSStyleSheet, { count: number, text: string }>} Reading rules back is slow. */
const sheetTexts = new WeakMap();

/** @type {(rule: CSSRule) => string} */
const textOfRule = (rule) =>
  rule.cssText + (rule instanceof CSSImportRule && rule.styleSheet ? textOf(rule.styleSheet) : "");

/** @type {(sheet: CSSStyleSheet) => string} */
function textOf(sheet) {
  const rules = readableRules(sheet) ?? [];
  const known = sheetTexts.get(sheet);
  const text = known?.count === rules.length ? known.text : [...rules].map(textOfRule).join();
  sheetTexts.set(sheet, { count: rules.length, text });
  return text;
}

/**
 * What is hidden here may show at another width, so it counts too.
 * @returns {string} A digest of the elements with their handles, attributes, words, backgrounds and boxes, and of the sheets.
 */
function likeness() {
  let [one, other] = [1, 1];
  const add = (/** @type {string} */ text) => {
    for (let at = 0; at < text.length; at++) {
      one = Math.imul(one ^ text.charCodeAt(at), 16777619);
      other = (Math.imul(other, 31) + text.charCodeAt(at)) | 0;
    }
  };
  numberElements((node) => {
    if (node instanceof Text) add(node.data);
    if (!(node instanceof Element) || matches(node, TOKEN_HOLDERS)) return;
    add(`${handleOf(node)} ${node.localName}`);
    for (const name of node.getAttributeNames()) add(`${name} ${node.getAttribute(name)}`);
  });
  beginSweepPass();
  const { boxes, roots } = scene();
  for (const box of boxes) {
    add(`${handleOf(box.element)} ${box.style.background} ${box.style.opacity}`);
    if (box.block === box) add(Object.values(box.rect).join());
  }
  for (const sheet of new Set([...roots].flatMap(sheetsOf))) {
    add(`${sheet.disabled} ${sheet.media.mediaText} ${textOf(sheet)}`);
  }
  // A token in a script changes with each load, and keeps its length.
  const scripted = [...document.scripts].reduce((sum, { text }) => sum + text.length, 0);
  return `${boxes.length} ${scripted} ${one} ${other}`;
}

/** @returns {number[]} These grow when a script does something at a new width that it has done at no other. */
const scriptEffects = () => [handleCount(), switchCount(), reshapedCount()];

export const replicas = { handleCount, likeness, scriptEffects, weigh };
