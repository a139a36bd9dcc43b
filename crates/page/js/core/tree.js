// The flat tree: shadow roots and slots as the browser renders them.

import { animate, matches } from "./unshadowed.js";

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function flatChildren(element) {
  if (element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const nodes = [];
  // A form's fields shadow `children` and `id` by their names, so neither is read anywhere.
  for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

/** @type {(node: Element) => Element | null} */
export function flatParent(node) {
  const parent = node.assignedSlot ?? node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** @type {(element: Element | null) => Element[]} Itself and all that is around it, rendered or not. */
export function flatLineage(element) {
  const lineage = [];
  for (let node = element; node; node = flatParent(node)) lineage.push(node);
  return lineage;
}

/** @type {(element: Element, selector: string) => Element | null} */
export function flatClosest(element, selector) {
  /** @type {Element | null} */
  let node = element;
  while (node && !matches(node, selector)) node = flatParent(node);
  return node;
}

/** @type {(outer: Element, inner: Element | null) => boolean} */
export function flatContains(outer, inner) {
  let node = inner;
  while (node && node !== outer) node = flatParent(node);
  return node === outer;
}

/** @type {(node: Node) => Document | ShadowRoot} */
export function rootOf(node) {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? root : document;
}

/** @type {() => Element | null} */
export function deepActiveElement() {
  let active = document.activeElement;
  while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
  return active;
}

/**
 * The elements at a point of the viewport, topmost first.
 * @param {number} x
 * @param {number} y
 * @param {Document | ShadowRoot} root
 * @returns {Element[]}
 */
export function stackAt(x, y, root = document) {
  const own = root.elementsFromPoint(x, y);
  /** @type {Set<Element>} */
  const stack = new Set();
  for (const element of own) {
    if (rootOf(element) !== root) {
      if (root === document) stack.add(element);
      continue;
    }
    if (element.shadowRoot) for (const inner of stackAt(x, y, element.shadowRoot)) stack.add(inner);
    stack.add(element);
  }
  return [...stack];
}

/**
 * The same stack, down to where `isLast` says, by one hit test after another. It is slow, but it finds text that
 * runs sideways out of its box, which Chromium leaves out of the list.
 * @type {(x: number, y: number, isLast: (element: Element) => boolean) => Element[]}
 */
export function peeledStackAt(x, y, isLast) {
  /** @type {Map<Element, Animation>} */
  const peeled = new Map();
  for (let hit = topmostElementAt(x, y); hit && !peeled.has(hit); hit = topmostElementAt(x, y)) {
    // An animation overrides a style without a change to the DOM.
    peeled.set(hit, animate(hit, { pointerEvents: ["none", "none"] }, { fill: "both" }));
    if (isLast(hit)) break;
  }
  for (const override of peeled.values()) override.cancel();
  return [...peeled.keys()];
}

/** @type {(x: number, y: number) => Element | null} */
export function topmostElementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== hit.shadowRoot) break;
    hit = inner;
  }
  return hit;
}

/** @type {(text: string, limit: number) => string} */
export function tidy(text, limit) {
  const line = text
    .slice(0, limit * 20)
    .replace(/\s+/g, " ")
    .trim();
  return (line.length > limit ? `${line.slice(0, limit - 1).trimEnd()}…` : line).toWellFormed();
}

/** @type {WeakMap<Text, string>} While words are lengthened, an element is still known and named by the page's own. */
export const originalTexts = new WeakMap();

const WORDLESS = new Set("script style noscript template textarea".split(" "));
const STARTS_A_WORD = new Set("p div li td th dt dd br option h1 h2 h3 h4 h5 h6 button text".split(" "));

/**
 * The first words that an element holds.
 * @type {(element: Element, limit: number) => string}
 */
export function leadingText(element, limit) {
  let text = "";
  /** @type {Node[]} */
  const pending = [element];
  for (let visits = 0; visits < 300 && text.length <= limit; visits++) {
    const node = pending.pop();
    if (!node) break;
    const words = node instanceof Text ? (originalTexts.get(node) ?? node.data) : "";
    if (words) text = (text + words.slice(0, limit * 20)).replace(/\s+/g, " ").trimStart();
    if (!(node instanceof Element) || WORDLESS.has(node.localName)) continue;
    if (STARTS_A_WORD.has(node.localName)) text += " ";
    const children = flatChildren(node).slice(0, 100);
    pending.push(...children.reverse());
  }
  return tidy(text, limit);
}
