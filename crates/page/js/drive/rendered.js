// What is rendered, read straight from the DOM. An action cannot afford the audit's whole scene.

import { flatChildren } from "../core/tree.js";
import { extraBoxesOf, imageOfArea } from "./shapes.js";
import { veilOf, veilOver } from "./sight.js";

/** @import { Veil } from "./sight.js" */

/** Deeper than the HTML parser nests, and well within the script stack. */
export const DEEPEST_NESTING = 600;

const OPAQUE = /^(script|style|template|noscript|head|input|textarea|select|img|video|audio|canvas|i?frame)$/;

/** @type {(element: Element, style: CSSStyleDeclaration) => Node[]} */
export function shownChildren(element, style) {
  if (OPAQUE.test(element.localName) || style.contentVisibility === "hidden") return [];
  const children = flatChildren(element);
  if (!(element instanceof HTMLDetailsElement) || element.open) return children;
  return children.filter((child) => child instanceof Element && child.localName === "summary").slice(0, 1);
}

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
export const isLaidOut = (element, style) =>
  style.display !== "none" && !/^(noscript|title|desc|defs|style|script)$/.test(element.localName);

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
export const breaksLine = (element, { display }) =>
  element.localName === "br" || !(display.startsWith("inline") || display === "contents" || display === "ruby");

/** @type {(element: Element) => DOMRect[]} */
export function boxesOf(element) {
  const own = [...element.getClientRects()].filter(({ width, height }) => width > 0 && height > 0);
  own.push(...extraBoxesOf(element, own.length > 0));
  if (own.length > 0) return own;
  const style = getComputedStyle(element);
  if (style.display !== "contents" && style.overflow !== "visible") return [];
  // A link around a float has no size of its own, and is clicked through what it holds.
  const contents = new Range();
  contents.selectNodeContents(element);
  return [...contents.getClientRects()].filter(({ width, height }) => width > 0 && height > 0).slice(0, 20);
}

/** @type {(element: Element) => boolean} */
export function isOnDisplay(element) {
  const hasNoBox = getComputedStyle(element).display === "contents";
  const isPainted = (imageOfArea(element) ?? element).checkVisibility({ visibilityProperty: true });
  return (hasNoBox || isPainted) && boxesOf(element).length > 0;
}

/** @type {(element: Element) => boolean} */
export const isInSight = (element) => isOnDisplay(element) && !veilOf(element);

/** @type {(text: string) => string} */
export const squeezed = (text) => text.replace(/\s+/g, " ").trim();

/**
 * As `innerText`, but through shadow roots.
 * @param {Element} element
 * @param {(element: Element, text: string) => void} [onElement] Hears of each element after those inside it.
 * @param {Veil} [around] If given, what is folded away or faded out is left out.
 * @returns {string}
 */
export function renderedText(element, onElement, around, depth = 0) {
  const style = getComputedStyle(element);
  if (!isLaidOut(element, style) || depth > DEEPEST_NESTING) return "";
  const veil = around === undefined ? undefined : veilOver(element, style, around);
  const isVisible = style.visibility === "visible" && !veil;
  const keepsSpace = style.whiteSpaceCollapse !== "collapse";
  const isButton = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type);
  let text = isButton && isVisible ? element.value : "";
  for (const child of shownChildren(element, style)) {
    let part = child instanceof Element ? renderedText(child, onElement, veil, depth + 1) : "";
    if (child instanceof Text && isVisible) part = keepsSpace ? child.data : child.data.replace(/\s+/g, " ");
    if (part.startsWith("\n") && !keepsSpace) text = text.trimEnd();
    text += /(^|\s)$/.test(text.slice(-1)) && text && !keepsSpace ? part.replace(/^ /, "") : part;
  }
  onElement?.(element, text);
  if (style.display === "table-cell") return `${squeezed(text)}\t`;
  if (!breaksLine(element, style)) return text;
  return text.trim() ? `\n${keepsSpace ? text : text.trim()}\n` : "\n";
}
