// Whether the sheets have a dark mode, and which of the root's colours it leaves as they are.

import { readSheets } from "../styles/sheets.js";

/** @import { Theme } from "../artifacts.js" */
/** @import { SheetRule } from "../styles/sheets.js" */

/** @type {(rule: SheetRule) => boolean} */
const isForDark = ({ conditions, selector }) =>
  conditions.some((text) => /prefers-color-scheme: ?dark/.test(text)) ||
  /\.(theme-)?dark(-mode|-theme)?(?![\w-])|(theme|mode|scheme)\W{1,3}dark/.test(selector);

/** @type {(rule: SheetRule) => string[]} */
const variablesOf = ({ style }) => [...style].filter((name) => name.startsWith("--"));

/** @returns {Theme} */
export function theme() {
  const { rules } = readSheets();
  const dark = rules.filter(isForDark);
  const root = getComputedStyle(document.documentElement);
  const themed = new Set(dark.flatMap(variablesOf));
  const ofRoot = rules.filter((rule) => /(^|, )(:root|html)(,|$)/.test(rule.selector) && rule.conditions.length === 0);
  /** @type {[string, string][]} */
  const values = ofRoot.flatMap((rule) =>
    variablesOf(rule).map((name) => [name, rule.style.getPropertyValue(name).trim()]),
  );
  const isPlainColor = (/** @type {string} */ value) =>
    !/var\(|light-dark|transparent|currentcolor|inherit/i.test(value) && CSS.supports("color", value);
  return {
    has_dark_mode:
      dark.length > 0 ||
      root.colorScheme.includes("dark") ||
      rules.some(({ conditions }) => conditions.some((text) => text.includes("prefers-color-scheme"))) ||
      document.querySelector("meta[name=color-scheme][content*=dark],link[media*=dark]") !== null,
    unthemed:
      dark.length > 0 ? values.filter(([name, value]) => !themed.has(name) && isPlainColor(value)).slice(0, 200) : [],
  };
}
