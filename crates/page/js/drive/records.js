// Finds the run of lookalike siblings that a page is about, and reads each as a record.

import { flatClosest, tidy } from "../core/tree.js";
import { closest, contains, matches } from "../core/unshadowed.js";
import { DEEPEST_NESTING, isLaidOut, renderedText, shownChildren } from "./rendered.js";
import { elementWithUid, uidOf } from "./uids.js";

const MOST_RECORDS = 2000;
const SAMPLED = 12;
const CHROME = "nav,header,footer,aside,[role=navigation],[role=menu],[role=menubar],[role=contentinfo],select";
const PROSE = /^(p|br|hr|h[1-6]|span|b|i|em|strong|code|pre|td|th|option|tbody|thead|ul|ol)$/;
const PRICE =
  /(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF)\b)\s?\d(?:[\d.,]*\d)?|\d(?:[\d.,]*\d)?\s?(?:[€£¥₹]|(?:USD|EUR|GBP|CHF|kr|zł)\b)/;

/** @type {(element: Element) => string[]} */
const shownLines = (element) =>
  renderedText(element)
    .split(/[\n\t]/)
    .map((line) => tidy(line, 300))
    .filter(Boolean);

/**
 * Siblings are alike when they share a tag and a class, whatever modifier classes some add.
 * @type {(children: Element[]) => Element[][]}
 */
function lookalikes(children) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const keysOf = (/** @type {Element} */ child) => [...child.classList].map((name) => `${child.localName}.${name}`);
  for (const key of children.flatMap(keysOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  /** @type {(child: Element) => string} */
  const kindOf = (child) => {
    const [commonest] = keysOf(child).sort((one, other) => (counts.get(other) ?? 0) - (counts.get(one) ?? 0));
    const isShared = (counts.get(commonest) ?? 0) * 3 >= children.length && (counts.get(commonest) ?? 0) > 1;
    return isShared && !/^(li|article)$/.test(child.localName) && !columnNames(child) ? commonest : child.localName;
  };
  return [...Map.groupBy(children, kindOf).values()].filter((group) => group.length >= 2);
}

/**
 * Many items, each with several parts and built like the others, away from the page's menus.
 * @type {(group: Element[]) => number}
 */
function scoreOf(group) {
  const sample = group.slice(0, SAMPLED);
  const lines = sample.map(shownLines);
  /** @type {(values: number[]) => number} */
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const lengths = lines.map((own) => own.join(" ").length);
  const shapes = sample.map((item) =>
    [...item.querySelectorAll("*")]
      .slice(0, 4)
      .map((inner) => inner.localName)
      .join(),
  );
  const likeness =
    Math.max(...[...Map.groupBy(shapes, (shape) => shape).values()].map(({ length }) => length)) / sample.length;
  const parts = mean(
    sample.map(
      (item, index) =>
        Math.min(lines[index].length, 4) +
        Number(matches(item, "a[href],:has(a[href])")) +
        Number(matches(item, ":has(img)")),
    ),
  );
  // An item of a thousand words is a section of the page, and holds the records.
  const substance = mean(lengths.map((length) => Math.sqrt(Math.min(length, 150)) * Math.min(1, 800 / (length + 1))));
  const place = flatClosest(group[0], CHROME) ? 0.1 : 1;
  return (Math.min(group.length, 50) - 1) ** 0.7 * substance * parts * likeness ** 2 * place;
}

/** @type {(root: Element) => Element[]} */
function bestGroup(root) {
  let [best, bestScore] = [/** @type {Element[]} */ ([]), 0];
  /** @type {(element: Element, depth: number) => void} */
  const visit = (element, depth) => {
    const children = shownChildren(element, getComputedStyle(element))
      .filter((child) => child instanceof Element)
      .filter((child) => isLaidOut(child, getComputedStyle(child)));
    for (const group of lookalikes(children.filter((child) => !PROSE.test(child.localName) && !isHeaderRow(child)))) {
      const score = scoreOf(group);
      if (score > bestScore) [best, bestScore] = [group, score];
    }
    if (depth < DEEPEST_NESTING) for (const child of children) visit(child, depth + 1);
  };
  visit(root, 0);
  return best;
}

/** @type {(row: Element) => boolean} */
const isHeaderRow = (row) =>
  row instanceof HTMLTableRowElement && [...row.cells].every((cell) => cell.localName === "th");

/** @type {(row: Element) => string[] | null} */
function columnNames(row) {
  const first = row instanceof HTMLTableRowElement ? closest(row, "table")?.rows[0] : null;
  return first && isHeaderRow(first) ? [...first.cells].map((cell) => shownLines(cell).join(" ")) : null;
}

/** @type {(item: Element) => object} */
function recordOf(item) {
  const lines = shownLines(item);
  const text = lines.join(" | ");
  const heading = item.querySelector("h1,h2,h3,h4,h5,h6,[role=heading],[class*=title],[class*=name]");
  const links = [...(matches(item, "a[href]") ? [item] : item.querySelectorAll("a[href]"))];
  const [wordiest] = links.toSorted((one, other) => (other.textContent?.length ?? 0) - (one.textContent?.length ?? 0));
  const link = links.find((own) => contains(heading, own) || contains(own, heading)) ?? wordiest;
  const time = item.querySelector("time");
  const names = columnNames(item);
  const cells = item instanceof HTMLTableRowElement ? [...item.cells].map((cell) => shownLines(cell).join(" ")) : [];
  const title = (heading && shownLines(heading)[0]) ?? (names || !link ? null : shownLines(link)[0]) ?? lines[0];
  // A struck-out price is the old one.
  const struck = [...item.querySelectorAll("s,del")].map((old) => tidy(old.textContent ?? "", 40));
  return {
    uid: `n${uidOf(item)}`,
    title,
    url: link instanceof HTMLAnchorElement ? tidy(link.href, 500) : undefined,
    price: PRICE.exec(struck.reduce((rest, old) => rest.replace(old, ""), text))?.[0],
    date: time ? tidy(time.dateTime || (time.textContent ?? ""), 40) : undefined,
    image: item.querySelector("img")?.currentSrc.match(/^http.{0,500}$/)?.[0],
    fields: names ? Object.fromEntries(cells.map((cell, index) => [names[index] || `${index + 1}`, cell])) : undefined,
    text: names || text === title ? undefined : tidy(text, 300),
  };
}

/** @type {(uid: number | null) => object} */
export function extractRecords(uid) {
  const group = bestGroup(uid === null ? (document.body ?? document.documentElement) : elementWithUid(uid));
  const filled = group.filter((item) => item.textContent?.trim() || item.shadowRoot || item.querySelector("img"));
  return { count: filled.length, records: filled.slice(0, MOST_RECORDS).map(recordOf) };
}
