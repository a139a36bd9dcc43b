// The web fonts that the page uses, and what stands in for them.

import { describe } from "../core/describe.js";
import { hasWords, showsLetters } from "../core/lines.js";
import { scene } from "../core/scene.js";
import { tidy } from "../core/tree.js";
import { readSheets, urlOfSheet } from "../styles/sheets.js";

/** @import { Fonts } from "../artifacts.js" */

const ICON_FONT = /icon|icomoon|glyph|symbol|awesome|emoji|katex|mathjax/i;

/** @type {(name: string) => string} */
const unquoted = (name) => name.trim().replace(/^["']|["']$/g, "");

/** @returns {Fonts} */
export function fonts() {
  const asked = new Set(
    [...document.fonts].filter(({ status }) => status !== "unloaded").map(({ family }) => unquoted(family)),
  );
  const declared = readSheets().faces.map(({ rule, sheet }) => {
    const value = (/** @type {string} */ name) => rule.style.getPropertyValue(name);
    return {
      family: unquoted(value("font-family")).toWellFormed(),
      display: value("font-display") || "auto",
      sheet: urlOfSheet(sheet),
      isRemote: /url\((?!["']?data:)/.test(value("src")),
      isAdjusted: Boolean(value("size-adjust") || value("ascent-override")),
    };
  });
  const faces = declared.filter(({ family, isRemote }) => isRemote && asked.has(family) && !ICON_FONT.test(family));
  const remote = new Set(faces.map(({ family }) => family.toLowerCase()));
  /** @type {Map<string, Element>} */
  const alone = new Map();
  for (const { owner, node } of remote.size > 0 ? scene().textBlocks.flatMap(({ runs }) => runs) : []) {
    const families = owner.computed.fontFamily;
    if (alone.has(families) || !families.split(",").every((name) => remote.has(unquoted(name).toLowerCase()))) continue;
    if (hasWords(node.data) && showsLetters(owner)) alone.set(families, owner.element);
  }
  return {
    faces: faces.slice(0, 200),
    has_matched_fallback: declared.some(({ isAdjusted }) => isAdjusted),
    without_fallback: [...alone].map(([families, element]) => [tidy(families, 100), describe(element)]),
  };
}
