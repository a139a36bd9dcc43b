// A site's style sheets as an author would keep them, one declaration a line, and the edits that plant a fault.

import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import postcss from "postcss";

/** @import { Container, Root } from "postcss" */
/** @import { Site } from "./sites.js" */

/** @typedef {[property: string, value: string]} Declaration */
/** @typedef {Map<string, Root>} Sheets By path. */

/**
 * @typedef {object} Rule
 * @property {number} number Its place among all the rules of the site.
 * @property {string} selector
 * @property {string} media
 * @property {Declaration[]} declarations
 */

/**
 * @typedef {object} Edit
 * @property {number | null} rule The number of the rule that changes, or null for a new one.
 * @property {string} selector
 * @property {string} media
 * @property {Declaration[]} [set] Each takes the place of one of its property, or is added. The first is guilty.
 * @property {Declaration} [remove]
 */

/** pageglass never patches a file that is named as minified or built. */
const sourceName = (/** @type {string} */ sheet) => sheet.replace(".min.", ".").replace("dist/", "css/");

/** @type {(container: Container, indent?: string) => string} */
function print(container, indent = "") {
  const parts = (container.nodes ?? []).map((node) => {
    if (node.type === "comment") return "";
    if (node.type === "decl") return `${indent}${node.prop}: ${fullValue(node)};\n`;
    const head = node.type === "rule" ? node.selectors.join(", ") : `@${node.name} ${node.params}`;
    return node.nodes ? `${indent}${head} {\n${print(node, `${indent}  `)}${indent}}\n` : `${indent}${head};\n`;
  });
  return parts.filter(Boolean).join(container.type === "root" ? "\n" : "");
}

/** @type {(declaration: postcss.Declaration) => string} */
const fullValue = ({ value, important }) =>
  `${value.replace(/\s*\n\s*/g, " ").trim()}${important ? " !important" : ""}`;

/** @param {Sheets} sheets */
function nodesOf(sheets) {
  /** @type {{ file: string, node: postcss.Rule }[]} */
  const nodes = [];
  for (const [file, root] of sheets) root.walkRules((node) => void nodes.push({ file, node }));
  return nodes;
}

/** @type {(sheets: Sheets) => Sheets} */
const reprinted = (sheets) => new Map([...sheets].map(([file, root]) => [file, postcss.parse(print(root))]));

/** @type {(site: Site) => Promise<Sheets>} */
export async function readSheets(site) {
  const sheets = new Map();
  for (const sheet of site.sheets)
    sheets.set(sourceName(sheet), postcss.parse(await readFile(join(site.root, sheet), "utf8"), { map: false }));
  return sheets;
}

/** @type {(sheets: Sheets) => Rule[]} */
export const rulesOf = (sheets) =>
  nodesOf(sheets).map(({ node }, number) => ({
    number,
    selector: node.selectors.join(", "),
    media: node.parent instanceof postcss.AtRule && node.parent.name === "media" ? node.parent.params : "",
    declarations: node.nodes.flatMap((one) => (one.type === "decl" ? [[one.prop, fullValue(one)]] : [])),
  }));

/**
 * A copy in which each rule says its number, so that a page's rules can be matched with these.
 * @param {Sheets} sheets
 */
export function numbered(sheets) {
  const copy = reprinted(sheets);
  for (const [number, { node }] of nodesOf(copy).entries()) node.append({ prop: "--rule-number", value: `${number}` });
  return copy;
}

/** @type {(declarations: Declaration[], edit: Edit) => Declaration[]} */
export function edited(declarations, { set = [], remove }) {
  const result = declarations.filter(([property]) => property !== remove?.[0]);
  for (const declaration of set) {
    const place = result.findLastIndex(([property]) => property === declaration[0]);
    result[place < 0 ? result.length : place] = declaration;
  }
  return result;
}

/** @type {(declarations: Declaration[]) => string} */
export const block = (declarations) => declarations.map(([property, value]) => `${property}: ${value};`).join(" ");

/** @type {(edit: Edit, body?: string) => string} */
export function asRule({ selector, media, set = [] }, body = block(set)) {
  return media ? `@media ${media} { ${selector} { ${body} } }` : `${selector} { ${body} }`;
}

/** @typedef {{ file: string, from: number, to: number }} Lines */

/**
 * The sheets with the fault in them, and the lines that are to blame. For a deleted declaration, `namesakes` are the
 * rules that share a selector with the one that lost it.
 * @type {(untouched: Sheets, edit: Edit) => { sheets: Sheets, guilty: Lines, namesakes: Lines[] }}
 */
export function plant(untouched, edit) {
  const copy = reprinted(untouched);
  if (edit.rule === null) [...copy.values()].at(-1)?.append(asRule(edit));
  else {
    const { node } = nodesOf(copy)[edit.rule];
    node.removeAll().append(block(edited(rulesOf(untouched)[edit.rule].declarations, edit)));
  }
  const sheets = reprinted(copy);
  const nodes = nodesOf(sheets);
  const { file, node } = nodes[edit.rule ?? nodes.length - 1];
  /** @type {(file: string, node: postcss.Node) => Lines} */
  const linesOf = (file, { source }) => ({ file, from: source?.start?.line ?? 0, to: source?.end?.line ?? 0 });
  const guilty = node.nodes.findLast((one) => one.type === "decl" && one.prop === edit.set?.[0][0]) ?? node;
  const namesakes = nodes.filter((one) => edit.remove && one.node.selectors.some((it) => node.selectors.includes(it)));
  return { sheets, guilty: linesOf(file, guilty), namesakes: namesakes.map((one) => linesOf(one.file, one.node)) };
}

/**
 * Makes `folder` hold one page of the site and these sheets.
 * @type {(folder: string, site: Site, page: string, sheets: Sheets) => Promise<string>}
 */
export async function writeSources(folder, site, page, sheets) {
  let markup = await readFile(join(site.root, page), "utf8");
  for (const sheet of site.sheets) markup = markup.replace(sheet, sourceName(sheet));
  await rm(folder, { recursive: true, force: true });
  for (const [file, text] of [[page, markup], ...[...sheets].map(([file, root]) => [file, print(root)])]) {
    await mkdir(dirname(join(folder, file)), { recursive: true });
    await writeFile(join(folder, file), text);
  }
  return folder;
}
