// The declarations that give an element a colour, and the custom properties that they read.

import { isGeneratedName, tagAndClasses } from "../core/describe.js";
import { lookUp, perPass } from "../core/memo.js";
import { appendTo } from "../core/space.js";
import { flatParent, rootOf } from "../core/tree.js";
import { closest, contains } from "../core/unshadowed.js";
import { winnersOn, writtenName } from "./cascade.js";
import { carriedBy, kinOf, selectorOfKin, tagSite } from "./kin.js";
import { elementsUnder, indexedRules, localSelectorOf, matchesOn } from "./matching.js";
import { describeSuspect } from "./suspects.js";

/** @import { Match } from "./matching.js" */
/** @import { SheetRule } from "./sheets.js" */

const PAINTS =
  /^(--|(color|-webkit-text-fill-color|fill|stroke|(fill-|stroke-)?opacity|background-(color|image)|border-\w+-color)$)/;
const MAX_COPIES = 24;
const MAX_CHAIN = 12;

/** Rust keeps both lists, so each entry is sent once, and keeps its index at every width and in every theme. */
const newLists = () => ({
  /** @type {Map<CSSStyleDeclaration | null, Map<string, number>>} */
  declarationIndexes: new Map(),
  /** @type {Map<string, number>} */
  termIndexes: new Map(),
  /** @type {object[]} */
  declarations: [],
  /** @type {object[]} */
  terms: [],
  sent: [0, 0],
  /** @type {Map<string, number> | null} */
  readers: null,
});
let lists = newLists();
/** @type {Map<Element, Map<string, Match>>} */
let winners = new Map();

/** @type {(elements: Element[], isFirst: boolean) => void} */
export function beginPaints(elements, isFirst) {
  if (isFirst) lists = newLists();
  /** @type {Map<CSSStyleDeclaration, string[]>} */
  const names = new Map();
  const won = winnersOn(elements, (style) =>
    lookUp(names, style, () => [...style].filter((name) => PAINTS.test(name))),
  );
  winners = new Map(
    elements.map((element, at) => [element, new Map(won[at].map(({ match, name }) => [match.pseudo + name, match]))]),
  );
}

/** @returns The entries that Rust does not have yet. */
export function endPaints() {
  const { declarations, terms, sent } = lists;
  [lists.sent, winners] = [[declarations.length, terms.length], new Map()];
  return { declarations: declarations.slice(sent[0]), terms: terms.slice(sent[1]) };
}

/** @type {(element: Element, pseudo: string, name: string) => Match | undefined} */
export const winnerOf = (element, pseudo, name) => winners.get(element)?.get(pseudo + name);

/** @type {(element: Element) => string[]} */
export const variablesOn = (element) => [...(winners.get(element)?.keys() ?? [])].filter((key) => key.startsWith("--"));

/** @type {(style: CSSStyleDeclaration, name: string) => string} */
export const writtenValue = (style, name) => style.getPropertyValue(writtenName(style, name)).trim();

/** @type {(owner: CSSStyleDeclaration | null, key: string, describe: () => object) => number} */
function listed(owner, key, describe) {
  const indexes = lookUp(lists.declarationIndexes, owner, () => new Map());
  return lookUp(indexes, key, () => lists.declarations.push(describe()) - 1);
}

/** @type {(match: Match, property?: string) => object} A rule of tokens has hundreds, which each would repeat. */
function suspectOf(match, property) {
  const suspect = describeSuspect(match, property);
  return { ...suspect, declares: suspect.declares.filter((name, at) => at === 0 || !name.startsWith("--")) };
}

/** @type {(text: string) => string[]} */
const variablesIn = (text) => [...new Set([...text.matchAll(/var\(\s*(--[^\s,)]+)/g)].map(([, name]) => name))];

/** @type {(name: string) => number} How many rules read a custom property. */
function readersOf(name) {
  if (!lists.readers) {
    lists.readers = new Map();
    for (const one of indexedRules().flatMap(({ style }) => variablesIn(style.cssText))) {
      lists.readers.set(one, (lists.readers.get(one) ?? 0) + 1);
    }
  }
  return lists.readers.get(name) ?? 0;
}

/** @type {(element: Element, name: string) => string} Equal where style attributes are copies of each other. */
const sayingOf = (element, name) =>
  `${tagAndClasses(element)} ${writtenValue(/** @type {HTMLElement} */ (element).style, name)}`;

/** @type {(root: Document | ShadowRoot) => (name: string) => Map<string, HTMLElement[]>} */
const styledIn = perPass((root) =>
  perPass((/** @type {string} */ name) => {
    const byValue = new Map();
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll("[style]"))) {
      if (element.style) appendTo(byValue, sayingOf(element, name), element);
    }
    return byValue;
  }),
);

/**
 * A highlighter writes one colour into many style attributes. This selects them, and nothing else.
 * @type {(twins: Element[], name: string) => string | null}
 */
function selectorOfTwins(twins, name) {
  const [first] = twins;
  const family = name.startsWith("background") ? ["background", name] : [name];
  const written = (first.getAttribute("style") ?? "")
    .split(";")
    .findLast((text) => family.includes(text.split(":")[0].trim()));
  if (!written || /["\\\n]/.test(written.trim())) return null;
  const selector = `${tagAndClasses(first)}[style*="${written.trim()}"]`;
  const selected = [...rootOf(first).querySelectorAll(selector)];
  if (selected.length !== twins.length || selected.some((element, at) => element !== twins[at])) return null;
  // As the attribute does, it must lose to the page's important rules.
  return name.startsWith("--") ? selector : `:where(${selector})`;
}

/** @type {(match: Match) => string} */
function usersOf(match) {
  const carrier = carriedBy(match)?.carrier;
  return carrier ? selectorOfKin(kinOf(carrier)) : "";
}

/**
 * Style attributes that say the same are one declaration, and a utility class is one for each kind of element.
 * @type {(match: Match, name: string) => number}
 */
export function declarationOf(match, name) {
  const { rule, style, element } = match;
  const [property, value] = [writtenName(style, name), writtenValue(style, name)];
  return listed(rule && style, `${name}:${rule ? value + usersOf(match) : sayingOf(element, name)}`, () => {
    const twins = rule ? [] : (styledIn(rootOf(element))(name).get(sayingOf(element, name)) ?? []);
    const others = twins.length > MAX_COPIES ? [] : twins.filter((twin) => twin !== element);
    // `--btn-bg` goes with `--btn-border-color`.
    const border = name.startsWith("--") ? name.replace(/-(bg|background)(-color)?$/, "-border-color") : "border-color";
    return {
      name,
      value,
      suspect: suspectOf(match, property),
      selector: twins.length > Number(!name.startsWith("--")) ? selectorOfTwins(twins, name) : null,
      copies: others.map((twin) => suspectOf({ ...match, element: twin, style: twin.style }, property)),
      readers: name.startsWith("--") ? readersOf(name) : 0,
      has_more_copies: twins.length > MAX_COPIES,
      border: border !== name && value !== "" && style.getPropertyValue(border).trim() === value ? border : null,
    };
  });
}

/** @type {(element: Element, name: string, value: string) => number | undefined} Where utility classes style it. */
function missingInClasses(element, name, value) {
  const [tag] = tagSite(element);
  const lookalikes = tag && usersOf(tag);
  const describe = () => ({ name, value, suspect: suspectOf(tag), is_missing: true, selector: lookalikes, lookalikes });
  return tag && listed(null, `missing class ${lookalikes} ${name}:${value}`, describe);
}

/**
 * A declaration that no rule has, at the rule that should get it.
 * @type {(element: Element, pseudo: string, name: string, value: string) => number}
 */
export function missingDeclaration(element, pseudo, name, value) {
  const matches = matchesOn(element);
  const [site] = matches
    .filter(({ rule, pseudo, selector }) => rule?.selector === selector && rule.conditions.length === 0 && !pseudo)
    .filter(({ selector }) => (name === "filter" ? /[.#]/ : /^[^*]*$/).test(selector))
    .map((match) => ({ match, reach: match.rule ? elementsUnder(match.rule).length : 0 }))
    .sort((one, other) => one.reach - other.reach || other.match.order - one.match.order);
  const hasOwnRule = site && /[.#]/.test(site.match.selector) && !carriedBy(site.match);
  const inClasses = hasOwnRule || pseudo ? undefined : missingInClasses(element, name, value);
  if (inClasses !== undefined) return inClasses;
  const match = site?.match ?? matches[matches.length - 1];
  const isNamed = name !== "filter" || [...element.classList].some((one) => !isGeneratedName(one));
  const lookalikes = (isNamed ? tagAndClasses(element) : localSelectorOf(element)) + pseudo;
  return listed(site ? match.style : null, `missing ${site ? pseudo : lookalikes} ${name}:${value}`, () => ({
    name,
    value,
    suspect: suspectOf(match),
    is_missing: true,
    selector: site ? (pseudo && match.selector + pseudo) || null : lookalikes,
    lookalikes,
  }));
}

/**
 * The same for an icon that has its colour from an attribute, from its file, or from nowhere. A rule that also styles
 * icons with other attributes or files will not do.
 * @type {(element: Element, control: Element, name: string, value: string) => number}
 */
export function missingInIcon(element, control, name, value) {
  const attribute = name === "filter" ? "src" : name;
  const written = element.getAttribute(attribute);
  const [own, near] = [element, control].map((one) =>
    matchesOn(one).filter(({ rule, pseudo }) => rule?.conditions.length === 0 && !pseudo),
  );
  const isAlike = (/** @type {Element} */ other) => other.getAttribute(attribute) === written;
  const site = own
    .filter((match) => !carriedBy(match))
    .findLast(
      ({ rule, selector }) =>
        rule?.selector === selector && /[.#]/.test(selector) && elementsUnder(rule).every(isAlike),
    );
  const inClasses = site || !kinOf(element).every(isAlike) ? undefined : missingInClasses(element, name, value);
  if (inClasses !== undefined) return inClasses;
  const symbol = closest(element.parentElement, "symbol[id]");
  const inControl = control !== element && contains(control, element) ? `${tagAndClasses(control)} ` : "";
  const scope = symbol ? `#${CSS.escape(symbol.getAttribute("id") ?? "")} ` : inControl;
  const named = scope + tagAndClasses(element);
  const ofDrawings = written === null ? `${named}:not([${name}])` : `${scope}[${name}=${JSON.stringify(written)}]`;
  const isOwnName = () => named.includes(".") && [...rootOf(element).querySelectorAll(named)].every(isAlike);
  const lookalikes = name !== "filter" ? ofDrawings : isOwnName() ? named : localSelectorOf(element);
  const match = site ?? (rootOf(control) === rootOf(element) ? near : own).at(-1) ?? matchesOn(element).slice(-1)[0];
  return listed(site ? site.style : null, `missing ${site ? "" : lookalikes} ${name}:${value}`, () => ({
    name,
    value,
    suspect: suspectOf(match),
    is_missing: true,
    selector: site ? null : lookalikes,
    lookalikes,
  }));
}

/** @type {(declaration: number, variables?: [string, number][]) => number} */
export function termWith(declaration, variables = []) {
  const term = { declaration, variables };
  return lookUp(lists.termIndexes, JSON.stringify(term), () => lists.terms.push(term) - 1);
}

/** @type {(element: Element, pseudo: string, name: string) => Match | undefined} */
function definitionOf(element, pseudo, name) {
  let match = pseudo ? winnerOf(element, pseudo, name) : undefined;
  for (let owner = /** @type {Element | null} */ (element); owner && !match; owner = flatParent(owner)) {
    match = winnerOf(owner, "", name);
  }
  return match;
}

/** @type {(match: Match) => Map<string, number | null>} */
const knownTerms = perPass(() => new Map());

/**
 * A declaration, with the term of each custom property that it reads on its element.
 * @type {(match: Match, name: string, depth?: number) => number | null}
 */
export function termOf(match, name, depth = 0) {
  const known = knownTerms(match);
  if (known.has(name) || depth > MAX_CHAIN) return known.get(name) ?? null;
  // A cycle ends here.
  known.set(name, null);
  /** @type {[string, number][]} */
  const variables = variablesIn(writtenValue(match.style, name)).flatMap((variable) => {
    const definition = definitionOf(match.element, match.pseudo, variable);
    const isSet = definition && !/^(initial|unset|inherit)$/.test(writtenValue(definition.style, variable));
    const term = isSet ? termOf(definition, variable, depth + 1) : null;
    return term === null ? [] : [[variable, term]];
  });
  const term = termWith(declarationOf(match, name), variables);
  known.set(name, term);
  return term;
}

/** @type {() => Map<string, SheetRule[]>} By what they select when it is at rest. */
const hoverRules = perPass(() => {
  const rules = new Map();
  for (const rule of indexedRules().filter(({ selector }) => selector.includes(":hover"))) {
    for (const part of rule.selector.split(", ").filter((one) => one.includes(":hover"))) {
      appendTo(rules, part.replaceAll(":hover", ""), rule);
    }
  }
  return rules;
});

/** @type {(match: Match, name: string) => number | null} The term that takes its place under the pointer. */
export function hoverTermOf(match, name) {
  const rules = hoverRules().get(match.selector) ?? [];
  const rule = rules.findLast(({ style }) => [...style].includes(name));
  if (!rule) return null;
  const order = indexedRules().indexOf(rule);
  return termOf({ ...match, rule, style: rule.style, selector: `${match.selector}:hover`, order }, name);
}
