// Lengthens the page's words as a translation would: short labels the most, and no name, number or code.

import { describe } from "../core/describe.js";
import { showsLetters } from "../core/lines.js";
import { boxOf, scene } from "../core/scene.js";
import { flatClosest, flatParent, originalTexts } from "../core/tree.js";

/** @type {[number, number][]} Up to so many characters, a text grows by this share. */
const GROWTH = [
  [10, 0.7],
  [20, 0.5],
  [Infinity, 0.35],
];
/** Few words of any language are longer. What is left over becomes a word of its own. */
const LONGEST_WORD = 14;
const MAX_ROUNDS = 1000;
const UNTRANSLATED =
  "script,style,noscript,textarea,code,pre,kbd,samp,var,math,svg,[translate=no],.notranslate,[contenteditable]:not([contenteditable=false])";
/** Between spaces and punctuation, so that no part of an address, a file's name or a number is one. */
const WORD = /(?<![^\s("“‘¿¡])\p{L}[\p{L}\p{M}]{2,}(?=[.,:;!?)"”’…。、]*(?:\s|$))/gu;
const INITIALS = /^\p{Lu}{3,4}$/u;
const LABELS = "[placeholder],input:is([type=submit],[type=button],[type=reset])[value]";

/** @param {string} text */
function lengthened(text) {
  const growth = GROWTH.find(([most]) => text.trim().length <= most)?.[1] ?? 0;
  let owed = 0;
  return text.replace(WORD, (word) => {
    if (INITIALS.test(word)) return word;
    const letters = [...word];
    // The space after it has its share too, unless it stands alone.
    owed += (letters.length + Number(text.trim() !== word)) * growth;
    const count = Math.round(owed);
    owed -= count;
    // Its own letters keep its script and its mean width.
    const more = Array.from({ length: count }, (_, at) => letters[1 + (at % (letters.length - 1))]);
    const room = Math.max(0, LONGEST_WORD - letters.length);
    return word + more.slice(0, room).join("") + (count > room + 1 ? ` ${more.slice(room + 1).join("")}` : "");
  });
}

/** @param {Element | null} element */
function isTranslated(element) {
  const box = boxOf(element);
  return element !== null && !flatClosest(element, UNTRANSLATED) && (!box || showsLetters(box));
}

/** @type {(root: Node) => Text[]} */
function textsIn(root) {
  const [walker, texts] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), root instanceof Text ? [root] : []];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  return texts;
}

/** @returns {() => void} Gives the page its own words back. */
export function lengthenText() {
  /** @type {Map<Text, string>} */
  const written = new Map();
  /** @param {Text[]} texts */
  const lengthen = (texts) => {
    const owner = (/** @type {Text} */ text) =>
      text.parentNode instanceof ShadowRoot ? text.parentNode.host : text.parentElement;
    const isDue = (/** @type {Text} */ text) => written.get(text) !== text.data && isTranslated(owner(text));
    for (const text of texts.filter(isDue)) {
      originalTexts.set(text, text.data);
      text.data = lengthened(text.data);
      written.set(text, text.data);
    }
    rewrites.takeRecords();
  };
  // A framework renders again as the window is resized.
  const rewrites = new MutationObserver((records) => {
    const changed = records.flatMap(({ type, target, addedNodes }) =>
      type === "childList" ? [...addedNodes] : target,
    );
    // A page that answers each change with its own would never rest.
    if (roundsLeft-- > 0) lengthen(changed.flatMap(textsIn));
  });
  let roundsLeft = MAX_ROUNDS;
  const roots = scene().roots.map((root) => (root === document ? (document.body ?? root) : root));
  const labels = roots
    .flatMap((root) => [...root.querySelectorAll(LABELS)].filter((field) => isTranslated(flatParent(field))))
    .map((field) => {
      const name = field.hasAttribute("placeholder") ? "placeholder" : "value";
      return { field, name, own: field.getAttribute(name) ?? "" };
    });
  // An element is known by its words, so these are named before they change.
  for (const { field } of labels) describe(field);
  lengthen(roots.flatMap(textsIn));
  for (const { field, name, own } of labels) field.setAttribute(name, lengthened(own));
  for (const root of roots) rewrites.observe(root, { subtree: true, childList: true, characterData: true });
  return () => {
    rewrites.disconnect();
    for (const { field, name, own } of labels) field.setAttribute(name, own);
    for (const [text, ours] of written) {
      if (text.data === ours) text.data = originalTexts.get(text) ?? ours;
      originalTexts.delete(text);
    }
  };
}
