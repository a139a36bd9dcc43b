// Which rules are utility classes, Tailwind's or a framework's helpers, and which of them the sheets have.

import { perScene } from "../core/memo.js";
import { declaredNames, layersOf } from "./cascade.js";
import { indexedRules } from "./matching.js";
import { urlOfSheet } from "./sheets.js";

/** @import { SheetRule } from "./sheets.js" */

/** @type {(rows: string[][]) => [RegExp, RegExp][]} */
const compiled = (rows) => rows.map(([name, sets]) => [new RegExp(`^(${name})$`), new RegExp(`^(${sets})`)]);

const SIZE = "n?\\d.*|auto|full|[dsl]v[hw]|screen.*|max|min|fit|px|none|\\w?x[sl]|sm|md|lg|base|prose";

/** Names, and how the properties start that a class of such a name sets. `~` is a size, and in Tailwind any token. */
const FAMILIES = [
  ["(min-|max-|min-v|v|m)?[wh]-~|size-~", "(min-|max-)?(width|height)"],
  ["m[trblxyse]?-~|space-[xy]-~", "margin"],
  ["p[trblxyse]?-~", "padding"],
  ["(row-|column-)?gap(-[xy])?-~", "(row-|column-)?gap"],
  ["(top|right|bottom|left|start|end|inset(-[xy])?)-~", "top|right|bottom|left|inset"],
  ["static|absolute|fixed|relative|sticky|position-.+|sticky-(top|bottom)", "position|top|bottom|z-index"],
  ["d-.+|(inline-)?(flex|grid|block|table)|inline|hidden|contents|flow-root|table-(cell|row.*)", "display"],
  ["flex-.+|(grow|shrink)(-\\d+)?|basis-~", "flex"],
  ["grid-(cols|rows|flow)-.+|auto-(cols|rows)-.+|(col|row)-(span|start|end)-.+", "grid-"],
  ["(items|self|content|justify|place|align)-.+", "align-|justify-|place-|vertical-align"],
  ["text-.+|fs-~|placeholder-.+", "color|font-size|line-height|letter-|text-|white-space|overflow-wrap|word-"],
  ["bg-.+", "background-(color|image)"],
  ["font-.+|fw-.+", "font"],
  ["leading-.+|lh-.+|tracking-.+", "line-height|letter-spacing"],
  ["whitespace-.+|break-.+|wrap-.+|hyphens-.+", "white-space|text-wrap|overflow-wrap|word-break|hyphens"],
  ["(text-)?truncate|line-clamp-.+", "overflow|text-|white-space|display"],
  ["overflow-.+|overscroll-.+|scroll-[mp].*", "overflow|overscroll|scroll-"],
  ["z-~|order-~|opacity-~|columns-~", "z-index|order|opacity|column"],
  ["(translate|scale|rotate|skew)(-[xy])?-~|transform(-.+)?", "transform|translate|scale|rotate"],
  ["border(-.+)?|rounded(-.+)?", "border"],
  ["shadow(-.+)?|ring(-.+)?|outline(-.+)?", "box-shadow|outline"],
  ["aspect-.+|object-.+|box-(border|content)|float-.+|table-(auto|fixed)", "aspect|object-|box-s|float|table-"],
  ["(fill|stroke)-.+|pointer-events-.+|isolate|(in)?visible", "fill|stroke|pointer-events|isolation|visibility"],
  [
    "(backdrop-)?(blur(-.+)?|filter|brightness-.+|invert|grayscale)|will-change-.+|contain-.+",
    "\\w*-?filter|will|cont",
  ],
];
const HELPERS = compiled(FAMILIES.map(([name, sets]) => [name.replaceAll("~", `((sm|md|lg|xx?l)-)?(${SIZE})`), sets]));
const TAILWIND = compiled([
  ...FAMILIES.map(([name, sets]) => [name.replaceAll("~", ".+"), sets]),
  ["container", "width|max-width|margin|padding"],
  ["(not-)?sr-only|animate-.+|(fade|zoom|spin|slide)-(in|out).*", ""],
  ["transition(-.+)?|duration-.+|ease-.+|delay-.+", "transition|animation"],
  [
    "(from|via|to|divide|decoration|accent|caret|indent|origin|mix-blend)-.+|(no-)?underline(-.+)?|line-through",
    "border|text-|accent|caret|transform-|mix-",
  ],
  [
    "(cursor|select|appearance|touch|snap|scheme|list|caption|field-sizing|drop-shadow|mask|clear)-.+|resize(-.+)?",
    "cursor|user-|appearance|touch-|scroll-|color-scheme|list-|caption|field-|filter|mask|clear|resize",
  ],
  ["(subpixel-)?antialiased|(upper|lower|normal-)case|capitalize|(not-)?italic|.+-nums", "text-transform|font-"],
]);

const CLASS = /\.((?:\\[\da-f]{1,6} ?|\\.|[\w-]|\P{ASCII})+)/gsu;
/** Of Tailwind's reset. Nobody can edit it, so a class takes its place. */
const RESET = /^img, (svg, )?video\b|^button, input, (optgroup|select, optgroup)\b/;
const RESET_HINT = /^rgb\(156, 163, 175\)$|currentcolor 50%/;

/** @type {(escaped: string) => string} */
const unescaped = (escaped) =>
  escaped.replace(/\\(?:([\da-f]{1,6}) ?|(.))/gsu, (_, code, letter) =>
    code ? String.fromCodePoint(Math.min(Number.parseInt(code, 16), 0x10ffff)) : letter,
  );

/** @type {(name: string) => string} Such as `md:hover:`. */
export const variantsOf = (name) => /^(?:(?:\[[^\]]*\]+|\([^)]*\)|[^:[(])+:)*/.exec(name)?.[0] ?? "";

/** @type {(rules: SheetRule[]) => { version: number, prefix: string }} The version is 0 without Tailwind. */
const dialectOf = perScene((rules) => {
  const plain = rules.filter(({ selector }) => /^\.[\w\\:-]*(flex|block|hidden|relative|w-full)$/.test(selector));
  const isMarked = rules.some(({ style, selector }) => style.item(0).startsWith("--tw-") || /^\.md\\:/.test(selector));
  /** @type {(name: string, among: SheetRule[]) => boolean} */
  const hasLayer = (name, among) => among.some((rule) => layersOf(rule).includes(`@layer ${name}`));
  const isLayered = hasLayer("utilities", rules) && (hasLayer("theme", rules) || hasLayer("properties", rules));
  if (!isMarked && !isLayered) return { version: 0, prefix: "" };
  const starts = plain.map(({ selector }) => unescaped(selector.slice(1)).replace(/(inline-)?[a-z]+$|w-full$/, ""));
  const [shortest = ""] = starts.sort((one, other) => one.length - other.length);
  const isPrefix = /^[a-z]+[-:]$/.test(shortest) && !/^(sm|md|lg|xl|d|overflow|hover|print)[-:]$/.test(shortest);
  return { version: isLayered ? 4 : 3, prefix: isPrefix ? shortest : "" };
});

export const dialect = () => dialectOf(indexedRules());

/** @type {(rule: SheetRule) => boolean} */
export const isReset = ({ written, style }) =>
  (RESET.test(written) || (written.endsWith("::placeholder") && RESET_HINT.test(style.color))) && dialect().version > 0;

/**
 * The utility class that a rule is for, and how its selector spells it.
 * @type {(rule: SheetRule, selector: string, known?: ReturnType<typeof dialect>) => { name: string, token: string } | null}
 */
export function classOf({ style }, selector, { version, prefix } = dialect()) {
  for (const [token, escaped] of selector.matchAll(CLASS)) {
    const name = unescaped(escaped);
    const own = prefix.endsWith(":") ? name.replace(prefix, "") : name;
    if (variantsOf(own) !== "") return { name, token };
    const base = own.replace(prefix.endsWith("-") ? prefix : "", "").replace(/^!?-?|!$/g, "");
    // Tailwind 3 may be told to put a selector before each.
    const isAlone = selector.replace(version === 3 ? /^#[\w-]+ |:is\(|\)$/g : "", "") === token;
    if (!isAlone && !(version > 0 && /^(space-[xy]|placeholder)-/.test(base))) continue;
    const sets = declaredNames(style).filter((property) => !property.startsWith("-"));
    const fits = (/** @type {[RegExp, RegExp]} */ [names, starts]) =>
      names.test(base) && (sets.length > 0 || version > 0) && sets.every((property) => starts.test(property));
    if (/(^|-)\[.*\]|-\(.*\)/.test(base) || (version > 0 ? TAILWIND : HELPERS).some(fits)) return { name, token };
  }
  return null;
}

/** @type {(value: string) => string} With the lengths that Tailwind 4's scales stand for. */
export const withoutScales = (value) =>
  value
    .replace(/var\((--(?:[a-z]+-)?(?:spacing|container|text|breakpoint)(?:-[\w-]+)?)\)/g, (whole, name) => {
      const length = getComputedStyle(document.documentElement).getPropertyValue(name).trim();
      return /^[\d.]+(px|r?em)$/.test(length) ? length.replace(/^\./, "0.") : whole;
    })
    .replace(/calc\(([\d.]+)(px|r?em) ?\* ?(-?[\d.]+)\)/g, (_, step, unit, times) =>
      Number(times) === 0 ? "0px" : `${Number((step * times).toFixed(4))}${unit}`,
    );

/** Rust's `Utilities` says what each part means. */
export function servedUtilities() {
  const known = dialect();
  /** @type {Set<string | null>} */
  const sheets = new Set();
  const classes = indexedRules().flatMap((rule) => {
    const { style, conditions } = rule;
    const declarations = () =>
      declaredNames(style)
        .filter((name) => !name.startsWith("-"))
        .map((name) => [name, withoutScales(style.getPropertyValue(name))]);
    return rule.selector.split(/(?<!\\), (?=\.)/).flatMap((selector) => {
      const name = style.length > 0 && classOf(rule, selector, known)?.name;
      if (!name) return [];
      sheets.add(urlOfSheet(rule.sheet));
      const queries = conditions.filter((condition) => !condition.startsWith("@supports"));
      return [{ name, query: queries.join(" "), declarations: declarations() }];
    });
  });
  const root_px = Number.parseFloat(getComputedStyle(document.documentElement).fontSize) || 16;
  return { ...known, root_px, classes, sheets: [...sheets] };
}
