// Every style rule that can apply to this document, with where it came from.

import { scene } from "../core/scene.js";
import { ownSheets } from "../core/sheet.js";

/**
 * @typedef {object} SheetRule
 * @property {CSSStyleDeclaration} style
 * @property {string} written Its selector as the sheet has it.
 * @property {string} selector The same with any nesting resolved.
 * @property {string[]} conditions The at-rules around it, outermost first.
 * @property {CSSStyleSheet} sheet
 * @property {Document | ShadowRoot} root
 */

/**
 * A sheet from another origin hides its rules, so Rust brings its text and we parse a copy.
 * @type {Map<string, { copy: CSSStyleSheet, imports: { url: string, media: string }[] }>}
 */
const sheetCopies = new Map();
/** @type {WeakMap<CSSStyleSheet, string>} */
const copiedFrom = new WeakMap();

/** @type {(url: string, text: string) => void} */
export function copySheet(url, text) {
  const imports = /@import\s*(?:url\(\s*)?["']?([^"')\s]+)["']?\s*\)?([^;]*);/g;
  const copy = new CSSStyleSheet();
  copy.replaceSync(text.replace(imports, ""));
  copiedFrom.set(copy, url);
  const found = [...text.matchAll(imports)].filter(([, href]) => URL.canParse(href, url));
  sheetCopies.set(url, {
    copy,
    imports: found.map(([, href, media]) => ({ url: new URL(href, url).href, media: media.trim() })),
  });
}

/** @type {(sheet: CSSStyleSheet) => string | null} */
export const urlOfSheet = (sheet) => copiedFrom.get(sheet) ?? sheet.href;

/** @type {(sheet: CSSStyleSheet) => boolean} */
export const isCopy = (sheet) => copiedFrom.has(sheet);

/** @type {(sheet: CSSStyleSheet) => CSSRuleList | null} */
export function readableRules(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

/** @type {(conditions: string[], media: string) => string[]} */
const underMedia = (conditions, media) => (media && media !== "all" ? [...conditions, `@media ${media}`] : conditions);

/** @type {(root: Document | ShadowRoot) => CSSStyleSheet[]} The page's own. */
export const sheetsOf = (root) =>
  [...root.styleSheets, ...root.adoptedStyleSheets].filter((one) => !ownSheets.has(one));

export function readSheets() {
  /** @type {SheetRule[]} */
  const rules = [];
  /** @type {Set<string>} */
  const unread = new Set();
  /** @type {{ rule: CSSFontFaceRule, sheet: CSSStyleSheet }[]} */
  const faces = [];
  /** @type {CSSKeyframesRule[]} */
  const keyframes = [];

  /** @type {(url: string, root: Document | ShadowRoot, conditions: string[]) => void} */
  const visitCopy = (url, root, conditions) => {
    const known = sheetCopies.get(url);
    if (!known) unread.add(url);
    if (!known || conditions.length > 16) return;
    // The empty condition counts the depth, which ends a cycle of imports.
    for (const inner of known.imports) visitCopy(inner.url, root, underMedia([...conditions, ""], inner.media));
    visitSheet(known.copy, root, conditions);
  };

  /** @type {(sheet: CSSStyleSheet, root: Document | ShadowRoot, conditions: string[]) => void} */
  const visitSheet = (sheet, root, conditions) => {
    const list = readableRules(sheet);
    if (list) visitRules(list, { sheet, root, conditions: conditions.filter(Boolean), selector: "", written: "" });
    else if (sheet.href) visitCopy(sheet.href, root, conditions);
  };

  /** @type {(list: CSSRuleList, outer: Omit<SheetRule, "style">) => void} */
  const visitRules = (list, outer) => {
    for (const rule of list) {
      if (rule instanceof CSSStyleRule) {
        const written = rule.selectorText;
        // Svelte's dev server gives every element an empty rule, which no file has.
        if (rule.style.length === 0 && /^\.(svelte|s)-[\w-]+$/.test(written) && outer.sheet.href === null) continue;
        const selector = outer.selector ? written.replaceAll("&", `:is(${outer.selector})`) : written;
        rules.push({ ...outer, selector, written, style: rule.style });
        if (rule.cssRules.length > 0) visitRules(rule.cssRules, { ...outer, selector, written });
      } else if (rule instanceof CSSImportRule) {
        if (rule.styleSheet)
          visitSheet(rule.styleSheet, outer.root, underMedia(outer.conditions, rule.media.mediaText));
      } else if (rule instanceof CSSFontFaceRule) {
        faces.push({ rule, sheet: outer.sheet });
      } else if (rule instanceof CSSKeyframesRule) {
        keyframes.push(rule);
      } else if (rule instanceof CSSGroupingRule) {
        visitRules(rule.cssRules, { ...outer, conditions: [...outer.conditions, ...conditionOf(rule)] });
      } else if (outer.selector && "style" in rule && rule.style instanceof CSSStyleDeclaration) {
        rules.push({ ...outer, style: rule.style });
      }
    }
  };

  for (const root of scene().roots) {
    for (const sheet of sheetsOf(root)) {
      // An alternate sheet is not applied, though it does not say that it is disabled.
      const isAlternate = sheet.ownerNode instanceof HTMLLinkElement && sheet.ownerNode.relList.contains("alternate");
      if (!sheet.disabled && !isAlternate) visitSheet(sheet, root, underMedia([], sheet.media.mediaText));
    }
  }
  return { rules, faces, keyframes, unread: [...unread] };
}

/** @type {(rule: CSSGroupingRule) => string[]} */
function conditionOf(rule) {
  if (rule instanceof CSSMediaRule) return [`@media ${rule.conditionText}`];
  if (rule instanceof CSSContainerRule) return [`@container ${rule.conditionText}`];
  return rule instanceof CSSSupportsRule ? [`@supports ${rule.conditionText}`] : [];
}
