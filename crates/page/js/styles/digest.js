// Tells whether a page has been rebuilt with a fix, whatever the build makes of its selectors and values.

import { hashOf, hashOfText } from "../core/hash.js";
import { scene } from "../core/scene.js";
import { readSheets } from "./sheets.js";

/** @type {(rule: CSSRule | CSSStyleSheet) => string[]} */
const propertiesIn = (rule) => [
  ...(rule instanceof CSSStyleRule ? rule.style : []),
  ...("cssRules" in rule ? [.../** @type {CSSRuleList} */ (rule.cssRules)].flatMap(propertiesIn) : []),
];

/**
 * The classes of the elements that a fix overrides, since an edit of those may add no rule.
 * @type {(rule: CSSRule | CSSStyleSheet) => string[]}
 */
function classesUnder(rule) {
  if (!(rule instanceof CSSStyleRule))
    return "cssRules" in rule ? [.../** @type {CSSRuleList} */ (rule.cssRules)].flatMap(classesUnder) : [];
  if (!rule.style.cssText.includes("!important")) return [];
  const selector = rule.selectorText.replace(/^:root\S* |:is\(\.dark \*\)|::[\w-]+$/g, "");
  try {
    const elements = scene().roots.flatMap((root) => [...root.querySelectorAll(selector)]);
    return elements.map((element) => element.getAttribute("class") ?? "");
  } catch {
    return [];
  }
}

/**
 * For each fix, a digest of the rules that set a property of its CSS.
 * @param {{ css: string, is_inline: boolean }[]} fixes With `is_inline`, of such style attributes too.
 */
export function digestStyles(fixes) {
  const { rules } = readSheets();
  return fixes.map(({ css, is_inline: isInline }) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    const properties = new Set(propertiesIn(sheet));
    /** @type {(style: CSSStyleDeclaration) => boolean} */
    const setsOne = (style) => properties.size === 0 || [...style].some((name) => properties.has(name));
    const texts = rules
      .filter(({ style }) => setsOne(style))
      .map(({ conditions, selector, style }) => [...conditions, selector, style.cssText].join());
    const styled = isInline ? scene().roots.flatMap((root) => [...root.querySelectorAll("[style]")]) : [];
    const inline = styled.flatMap((element) => /** @type {HTMLElement} */ (element).style ?? []).filter(setsOne);
    return hashOf([...texts, ...classesUnder(sheet), ...inline.map((style) => style.cssText)].map(hashOfText));
  });
}
