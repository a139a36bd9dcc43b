// An element with what is around it, by which Rust finds the tag that it was made from.

import { elementOf, handleOf } from "../core/describe.js";
import { elementWithUid } from "../drive/uids.js";

const MOST_ANCESTORS = 14;
const MOST_CHILDREN = 8;
const MOST_LETTERS = 400;
const MOST_PAGE_LETTERS = 200_000;

/**
 * @typedef {object} Excerpt
 * @property {string} name
 * @property {[string, string][]} attributes
 * @property {string} own_text
 * @property {string} text
 * @property {boolean} is_text_cut
 * @property {boolean} is_unlabelled
 * @property {number} child_count
 * @property {Excerpt[]} children
 */

/** A form's fields hide its own members. @type {(element: Element, name: keyof Element) => any} */
const read = (element, name) => Reflect.get(Element.prototype, name, element);

/** @type {(text: string, most?: number) => string} */
const tidied = (text, most = MOST_LETTERS) =>
  text
    .slice(0, most * 20)
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, most)
    .toWellFormed();

/** @type {(element: Element, depth: number) => Excerpt} */
function excerpt(element, depth) {
  /** @type {Node[]} */
  const nodes = [...read(element, "childNodes")];
  const children = nodes.filter((node) => node instanceof Element);
  const whole = read(element, "textContent");
  const text = tidied(whole);
  /** @type {Attr[]} */
  const attributes = [...read(element, "attributes")];
  return {
    name: read(element, "localName"),
    // What a visitor typed is of no use here.
    attributes: attributes.map(({ name, value }) => [name, name === "value" ? "" : tidied(value, 2000)]),
    own_text: tidied(nodes.map((node) => (node instanceof Text ? node.data : "")).join("")),
    text,
    is_text_cut: text.length === MOST_LETTERS || whole.length > MOST_LETTERS * 20,
    is_unlabelled: element.localName !== "form" && Reflect.get(element, "labels")?.length === 0,
    child_count: children.length,
    children: depth > 0 ? children.slice(0, MOST_CHILDREN).map((child) => excerpt(child, depth - 1)) : [],
  };
}

/** @type {(element: Element, others: Element[]) => [number, number] | null} */
const rank = (element, others) => (others.includes(element) ? [others.indexOf(element), others.length] : null);

/** @type {(element: Element | null | undefined) => number | null} */
const nodeOf = (element) => (element ? handleOf(element) : null);

/** The rows of a long table share their ancestors and siblings. @type {Map<Node, Map<string, any>>} */
const known = new Map();
const changes = new MutationObserver(() => {
  known.clear();
  changes.disconnect();
});

/**
 * What `make` gives for a node, kept until the page changes.
 * @template T
 * @param {Node} node
 * @param {string} key
 * @param {() => T} make
 * @returns {T}
 */
function remembered(node, key, make) {
  const answers = known.get(node) ?? new Map();
  if (!answers.has(key)) {
    const root = Node.prototype.getRootNode.call(node);
    changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    known.set(node, answers.set(key, make()));
  }
  return answers.get(key);
}

/** @type {(element: Element, parent: Node) => Record<string, [number, number] | null>} */
function ranksOf(element, parent) {
  const name = read(element, "localName");
  /** @type {Element[]} */
  const siblings = remembered(parent, "children", () =>
    [...Reflect.get(Node.prototype, "childNodes", parent)].filter((other) => other instanceof Element),
  );
  const kin = remembered(parent, `children ${name}`, () =>
    siblings.filter((other) => read(other, "localName") === name),
  );
  const everywhere = remembered(document, `all ${name}`, () => [...document.getElementsByTagName(name)]);
  return { among_all: rank(element, siblings), among_kin: rank(element, kin), in_document: rank(element, everywhere) };
}

/**
 * The element, and then its ancestors as they are written: a slot is none, and a shadow root's host is one.
 * @param {number} node
 */
function lineageOf(node) {
  const line = [];
  /** @type {Element | null} */
  let element = elementOf(node);
  while (element && line.length <= MOST_ANCESTORS) {
    /** @type {Element} */
    const own = element;
    /** @type {Node | null} */
    const parent = read(own, "parentNode");
    /** @type {number} */
    const depth = line.length === 0 ? 2 : Number(line.length <= 4);
    line.push({ ...remembered(own, `excerpt ${depth}`, () => excerpt(own, depth)), ...ranksOf(own, parent ?? own) });
    element = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
  const served = performance.getEntriesByType("navigation")[0]?.name || document.URL;
  return { line, served, url: document.URL };
}

export const excerpts = {
  lineageOf,
  /** @type {(selector: string) => number | null} */
  firstOf: (selector) => nodeOf(document.querySelector(selector)),
  /** @param {string} url */
  loaderOf(url) {
    /** @type {NodeListOf<HTMLImageElement & HTMLLinkElement>} */
    const loaders = document.querySelectorAll("[src], [srcset], link[href]:not([rel$=preload])");
    return nodeOf([...loaders].find(({ currentSrc, src, href }) => [currentSrc, src, href].includes(url)));
  },
  /** @type {(uid: number) => number} */
  nodeWithUid: (uid) => handleOf(elementWithUid(uid)),
  /** Scripts are left out, since a server may send all of an app's texts in one. */
  wholeText() {
    const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
    let text = "";
    while (text.length < MOST_PAGE_LETTERS && walker.nextNode()) {
      const parent = walker.currentNode.parentNode;
      if (!(parent instanceof HTMLScriptElement || parent instanceof HTMLStyleElement))
        text += walker.currentNode.nodeValue;
    }
    return tidied(text, MOST_PAGE_LETTERS);
  },
};
