// Our own style sheets. Adopted ones pass any CSP, and change nothing in the DOM.

import { scene } from "./scene.js";

/** @type {WeakSet<CSSStyleSheet>} They are no cause, and take no fix. */
export const ownSheets = new WeakSet();

/**
 * Applies `css` to the document and its shadow roots.
 * @param {string} css
 * @returns {() => void} Takes it away again.
 */
export function adoptSheet(css, roots = scene().roots) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  ownSheets.add(sheet);
  for (const root of roots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return () => {
    for (const root of roots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  };
}
