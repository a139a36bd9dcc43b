// The document as HTML for a readability parser: only what is rendered, with shadow roots in place.

import { isLaidOut, shownChildren } from "./rendered.js";

/** The parser recurses, and no article lies deeper. */
const DEEPEST_ARTICLE = 120;
const LONGEST_HTML = 4_000_000;
const KEPT_ATTRIBUTES = /^(id|class|role|rel|href|src|alt|lang|dir|itemprop|datetime|name|property|content|type)$/;

/** @type {(text: string) => string} */
const escapedHtml = (text) => text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);

/** @type {(element: Element) => string} */
function startTag(element) {
  const names = element.getAttributeNames().filter((name) => KEPT_ATTRIBUTES.test(name));
  const attributes = names.map((name) => ` ${name}="${escapedHtml(element.getAttribute(name)?.slice(0, 2000) ?? "")}"`);
  return `<${element.localName}${attributes.join("")}>`;
}

export function renderedHtml() {
  let [html, truncated] = ["", false];
  /** @type {(element: Element, depth: number) => void} */
  const write = (element, depth) => {
    const style = getComputedStyle(element);
    if (!isLaidOut(element, style) || /^(svg|i?frame|textarea|select)$/.test(element.localName)) return;
    if (depth > DEEPEST_ARTICLE || html.length > LONGEST_HTML) {
      truncated = true;
      return;
    }
    html += startTag(element);
    for (const child of shownChildren(element, style)) {
      if (child instanceof Element) write(child, depth + 1);
      else if (child instanceof Text && style.visibility === "visible") html += escapedHtml(child.data);
    }
    if (!/^(br|hr|img|input|wbr)$/.test(element.localName)) html += `</${element.localName}>`;
  };
  if (document.body) write(document.body, 0);
  const metas = [...document.querySelectorAll("head meta[content]")].map(startTag).join("");
  const head = `<head><title>${escapedHtml(document.title)}</title>${metas}</head>`;
  return { html: `<!doctype html><html>${head}${html}</html>`.toWellFormed(), truncated };
}
