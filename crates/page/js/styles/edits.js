// Makes a change to the page's styles as an edit of their source would, and takes it back.

import { declaredValues } from "../core/declared.js";
import { perScene } from "../core/memo.js";
import { beginSweepPass, endTrial, tryStyles } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { rootOf } from "../core/tree.js";
import { finishAnimations } from "../load/still.js";
import { declaredNames, layersOf, longhandsOf, writtenName } from "./cascade.js";
import { carriedBy, kinOf, narrowed, selectorOfKin } from "./kin.js";
import { elementsUnder, indexedRules, isSelected, localSelectorOf, specificities } from "./matching.js";
import { isCopy, urlOfSheet } from "./sheets.js";
import { suspectAt } from "./suspects.js";
import { classOf, variantsOf } from "./utilities.js";

/** @import { SheetRule } from "./sheets.js" */
/** @import { Suspect } from "./suspects.js" */

/**
 * Rust's `Edit` says what each part means.
 * @typedef {object} Edit
 * @property {number} suspect
 * @property {[string, string][]} changes
 * @property {[string, string][]} removed
 * @property {boolean} important
 * @property {string | null} selector
 * @property {string | null} only_at
 * @property {[string, string] | null} requery
 * @property {boolean} overrides
 * @property {string | null} twins
 */

const MAX_COMPARED_ELEMENTS = 200;

/** @type {(() => void)[]} */
const undoSteps = [];

function restyled() {
  finishAnimations();
  beginSweepPass();
}

/** @type {(edit: Edit) => string[]} */
const propertiesOf = ({ removed, changes }) => [...removed, ...changes].map(([property]) => property);

/** @type {(around: string[], selector: string, declarations: [string, string][], important: boolean) => string} */
function ruleText(around, selector, declarations, important) {
  const body = declarations.map(([property, value]) => `${property}: ${value}${important ? " !important" : ""}`);
  return around.reduceRight((inner, at) => `${at} { ${inner} }`, `${selector} { ${body.join("; ")} }`);
}

/**
 * With addresses that lead to the same files from any other sheet.
 * @type {(value: string, rule: SheetRule | null) => string}
 */
const anchored = (value, rule) =>
  value.replace(/url\("(?![a-z]+:|[#/])([^"]+)"\)/g, (whole, path) => {
    const url = URL.parse(path, (rule && urlOfSheet(rule.sheet)) ?? document.baseURI);
    return url ? `url("${url.origin === location.origin ? url.pathname + url.search : url.href}")` : whole;
  });

/** @type {(edit: Edit) => string[]} */
const scopeOf = (edit) => (edit.only_at ? [`@media ${edit.only_at}`] : []);

/** @type {(rule: SheetRule) => string[]} A layer without a name cannot be added to. */
const surroundings = (rule) => [...layersOf(rule).filter((layer) => layer !== "@layer "), ...rule.conditions];

/**
 * The rules after this one that would lose to a copy of it at the end, such as a token's dark value.
 * @type {(rule: SheetRule, properties: string[]) => string[]}
 */
function laterRules(rule, properties) {
  const [rules, weights] = [indexedRules(), specificities(rule.selector)];
  const elements = elementsUnder(rule).slice(0, MAX_COMPARED_ELEMENTS);
  // A theme's class may be put on these at any time.
  const isOfRoot = elements.some((element) => element === document.documentElement || element === document.body);
  return rules.slice(rules.findIndex(({ style }) => style === rule.style) + 1).flatMap((later) => {
    const { style, selector, root } = later;
    const set = properties
      .map((name) => writtenName(style, name))
      .filter((name) => style.getPropertyValue(name) && !style.getPropertyPriority(name));
    if (set.length === 0 || root !== rule.root) return [];
    // Only a tie is decided by the order. To repeat any other could take back another fix.
    const ties = specificities(selector).some((weight) => weights.includes(weight));
    if (!ties || layersOf(later).join() !== layersOf(rule).join()) return [];
    const competes = (isOfRoot && set[0].startsWith("--")) || elements.some((one) => isSelected(one, selector, root));
    /** @type {[string, string][]} */
    const declarations = set.map((name) => [name, anchored(style.getPropertyValue(name), later)]);
    return competes ? [ruleText(surroundings(later), selector, declarations, false)] : [];
  });
}

/**
 * The element's classes that a new one loses to, such as `lg:w-auto` or a `dark:` colour. They must beat its override too.
 * @type {(suspect: Suspect, properties: string[]) => string[]}
 */
function laterVariants(suspect, properties) {
  const found = carriedBy(suspect);
  if (!found) return [];
  const { carrier, name } = found;
  const tokens = [...carrier.classList].map((one) => `.${CSS.escape(one)}`).filter((token) => token.includes("\\:"));
  const kin = selectorOfKin(suspect.kin ?? kinOf(carrier));
  const longhands = new Set(properties.flatMap(longhandsOf));
  return indexedRules().flatMap((rule, order) => {
    const token = tokens.find((one) => rule.selector.includes(one));
    const rival =
      token && (!name || order > suspect.order) && classOf(rule, rule.selector.slice(rule.selector.indexOf(token)));
    if (!rival || rival.token !== token || variantsOf(rival.name) === variantsOf(name)) return [];
    const set = declaredNames(rule.style).filter((one) => longhandsOf(one).some((part) => longhands.has(part)));
    /** @type {[string, string][]} */
    const declarations = set.map((one) => [one, rule.style.getPropertyValue(one)]);
    return set.length > 0 ? [ruleText(rule.conditions, narrowed(rule.selector, token, kin), declarations, true)] : [];
  });
}

/**
 * Rules that have the edit's effect when they are added after all others.
 * @param {Edit} edit
 */
export function cssOf(edit) {
  const suspect = suspectAt(edit.suspect);
  const { rule, element } = suspect;
  const selector = edit.selector ?? rule?.selector ?? edit.twins ?? localSelectorOf(element);
  /** @type {[string, string][]} */
  const declarations = [...edit.removed, ...edit.changes].map(([name, value]) => [name, anchored(value, rule)]);
  const important = edit.important || edit.overrides || (!rule && !edit.selector);
  const around = !rule || edit.requery ? [] : edit.overrides && !edit.important ? rule.conditions : surroundings(rule);
  const own = ruleText([...around, ...scopeOf(edit)], selector, declarations, important);
  if (edit.overrides && !edit.only_at) return [own, ...laterVariants(suspect, propertiesOf(edit))].join("\n");
  const stays = !rule || important || edit.selector || edit.requery;
  return [own, ...(stays ? [] : laterRules(rule, propertiesOf(edit)))].join("\n");
}

/** @param {Edit[]} edits */
export function applyEdits(edits) {
  // Before any is made, since one may add a rule.
  const ways = edits.flatMap((edit) => copiesOf(suspectAt(edit.suspect)).map((suspect) => wayToMake(suspect, edit)));
  const queries = edits.flatMap(({ only_at: scope, requery }) => [scope ?? [], requery?.[1] ?? []].flat());
  const properties = edits.flatMap((edit) => (edit.requery ? ["all"] : propertiesOf(edit)));
  tryStyles(() => undoSteps.push(...ways.map((make) => make())), properties, queries);
  restyled();
}

/** @type {(rules: SheetRule[]) => Set<string | null>} The addresses of such sheets. */
const loadedTwice = perScene((rules) => {
  const addresses = [...new Set(rules.map(({ sheet }) => sheet))].map(({ href }) => href);
  return new Set(addresses.filter((href, at) => addresses.indexOf(href) < at));
});

/**
 * An edit of a file changes it wherever the page has loaded it.
 * @type {(suspect: Suspect) => Suspect[]}
 */
function copiesOf(suspect) {
  const own = suspect.rule;
  if (!own?.sheet.href || !loadedTwice(indexedRules()).has(own.sheet.href)) return [suspect];
  const isTwin = (/** @type {SheetRule} */ { sheet, written, style }) =>
    sheet !== own.sheet &&
    sheet.href === own.sheet.href &&
    written === own.written &&
    style.cssText === own.style.cssText;
  const copies = indexedRules().filter(isTwin);
  return [suspect, ...copies.map((rule) => ({ ...suspect, rule, style: rule.style }))];
}

/** @type {(suspect: Suspect, edit: Edit) => () => () => void} */
function wayToMake(suspect, edit) {
  const { rule, element } = suspect;
  const isNewRule = edit.selector !== null || edit.only_at !== null;
  if (edit.overrides || (rule ? isCopy(rule.sheet) : isNewRule)) {
    const css = cssOf(edit);
    return () => adoptSheet(css, [rule?.root ?? rootOf(element)]);
  }
  if (rule && edit.requery) return moveQuery.bind(null, rule, edit.requery);
  return rule && isNewRule ? () => insertAfter(rule, edit) : () => editInPlace(suspect, edit);
}

/** @type {(rule: SheetRule, requery: [string, string]) => () => void} */
function moveQuery({ style }, [from, to]) {
  for (let outer = style.parentRule; outer; outer = outer.parentRule) {
    if (!(outer instanceof CSSMediaRule) || outer.conditionText !== from) continue;
    const { media } = outer;
    media.mediaText = to;
    return () => {
      media.mediaText = from;
    };
  }
  return () => {};
}

/** @type {(rule: SheetRule, edit: Edit) => () => void} */
function insertAfter({ style, sheet }, edit) {
  const own = /** @type {CSSStyleRule} */ (style.parentRule);
  const parent = /** @type {CSSGroupingRule | null} */ (own.parentRule) ?? sheet;
  const selector = edit.selector ?? own.selectorText ?? "&";
  const text = ruleText(scopeOf(edit), selector, [...edit.removed, ...edit.changes], edit.important);
  const added = parent.cssRules[parent.insertRule(text, [...parent.cssRules].indexOf(own) + 1)];
  return () => parent.deleteRule([...parent.cssRules].indexOf(added));
}

/** @type {(suspect: Suspect, edit: Pick<Edit, "removed" | "changes" | "important">) => () => void} */
function editInPlace({ rule, style, element }, { removed, changes, important }) {
  const names = [...removed, ...changes].map(([name]) => name);
  const before = names.map((name) => [name, style.getPropertyValue(name), style.getPropertyPriority(name)]);
  const [text, attribute] = [style.cssText, element.getAttribute("style")];
  for (const [property] of removed) style.removeProperty(property);
  for (const [property, value] of changes) style.setProperty(property, value, important ? "important" : "");
  return () => {
    // Part of a shorthand with var() cannot be read alone, and a text that has such a part cannot be parsed again.
    if (text.includes(": ;")) for (const [name, value, priority] of before) style.setProperty(name, value, priority);
    else style.cssText = text;
    if (!rule) restoreAttribute(element, style, attribute);
  };
}

/**
 * Writing through the CSSOM reformats the attribute, and its spelling is how it is found in the source.
 * @type {(element: Element, style: CSSStyleDeclaration, attribute: string | null) => void}
 */
function restoreAttribute(element, style, attribute) {
  const text = style.cssText;
  if (element.getAttribute("style") === attribute) return;
  if (attribute === null) element.removeAttribute("style");
  else element.setAttribute("style", attribute);
  // A CSP that forbids style attributes ignores that.
  if (style.cssText === "" && text !== "") style.cssText = text;
}

/**
 * The value that applies without a declaration.
 * @param {number} index
 */
export function valueWithout(index) {
  const suspect = suspectAt(index);
  const { rule, element, pseudo, property } = suspect;
  /** @type {{ removed: [string, string][], changes: [], important: boolean }} */
  const removal = { removed: [[property, "revert"]], changes: [], important: false };
  if (rule && isCopy(rule.sheet)) return "revert";
  tryStyles(() => undoSteps.push(editInPlace(suspect, removal)), [property]);
  finishAnimations();
  const value = pseudo ? "initial" : declaredValues(element, [property])[0] || "initial";
  undoEdits();
  return value;
}

export function undoEdits() {
  if (undoSteps.length === 0) return;
  endTrial(() => {
    for (const undo of undoSteps.splice(0).reverse()) undo();
  });
  restyled();
}
