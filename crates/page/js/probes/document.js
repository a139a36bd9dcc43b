// What the document declares: its head, its ids, its languages, and what it loads from elsewhere.

import { isSeen } from "../core/clip.js";
import { describe } from "../core/describe.js";
import { boxOf, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { flatClosest, tidy } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { openRoots } from "../drive/find.js";
import { matchingAny } from "./concealed.js";

/** @import { Prose } from "../artifacts.js" */

const MAX_REPEATED_IDS = 100;
const NAMING_ATTRIBUTES = ["for", "aria-labelledby", "aria-describedby", "aria-controls", "form", "list", "headers"];
const MAX_PROSE = 60;
const SAMPLE_LENGTH = 2000;
const PARAGRAPH_LENGTH = 200;
const NOT_PROSE = "code,pre,kbd,samp,var,tt,[translate=no],address";

export function head() {
  const metas = [...document.querySelectorAll("meta")].map((meta) => [
    (meta.getAttribute("property") || meta.name || meta.httpEquiv).toLowerCase().toWellFormed(),
    tidy(meta.content ?? "", 300),
  ]);
  const h1s = matchingAny(["h1:not([aria-level],[role])", "h1[aria-level='1']", "[role=heading][aria-level='1']"]);
  const shown = h1s.filter((heading) => boxOf(heading)?.shown);
  return {
    is_html: document.documentElement?.localName === "html" && /html/.test(document.contentType),
    title: tidy(document.querySelector("title:not(svg *)")?.textContent ?? "", 200),
    metas: Object.fromEntries(metas.filter(([name, content]) => name && content).slice(0, 200)),
    has_canonical: document.querySelector("link[rel~=canonical i][href]:not([href=''])") !== null,
    has_h1: h1s.length > 0,
    shown_h1s: shown.slice(0, 50).map((heading) => describe(heading)),
  };
}

export function repeatedIds() {
  return openRoots().flatMap((root) => {
    /** @type {Map<string, Element[]>} */
    const holders = new Map();
    for (const element of root.querySelectorAll("[id]:not([id=''],svg,svg *,style,script,link)")) {
      appendTo(holders, element.getAttribute("id") ?? "", element);
    }
    const repeated = [...holders].filter(([, elements]) => elements.length > 1).slice(0, MAX_REPEATED_IDS);
    return repeated.map(([id, elements]) => {
      const naming = NAMING_ATTRIBUTES.map((name) => `[${name}~="${CSS.escape(id)}"]`);
      return {
        id: id.toWellFormed(),
        count: elements.length,
        holders: elements.slice(0, 5).map((element) => describe(element)),
        is_referenced: root.querySelector([...naming, `[href="#${CSS.escape(id)}"]`].join()) !== null,
      };
    });
  });
}

/** All the text under each `lang`, and then each long paragraph by itself. */
export function prose() {
  /** @type {Map<Element, string[]>} */
  const byOwner = new Map();
  /** @type {[Element, Element, string][]} */
  const paragraphs = [];
  for (const block of scene().textBlocks) {
    /** @type {Map<Element, string[]>} */
    const parts = new Map();
    for (const { owner, node } of block.runs) {
      const nearest = flatClosest(owner.element, `[lang],${NOT_PROSE}`);
      if (nearest && !matches(nearest, NOT_PROSE)) appendTo(parts, nearest, node.data);
    }
    for (const [owner, texts] of parts) {
      const text = tidy(texts.join(" "), SAMPLE_LENGTH);
      appendTo(byOwner, owner, text);
      const isParagraph = owner !== block.element && block.element.localName === "p" && text.length >= PARAGRAPH_LENGTH;
      if (isParagraph && paragraphs.length < MAX_PROSE && isSeen(block)) paragraphs.push([block.element, owner, text]);
    }
  }
  /** @type {(element: Element, owner: Element, text: string) => Prose} */
  const told = (element, owner, text) => ({
    element: describe(element),
    lang: tidy(owner.getAttribute("lang") ?? "", 40),
    text,
    is_root: element === document.documentElement,
    declares: element === owner,
  });
  // Menus and labels are full of names and borrowed words, so the longest texts go first.
  const sample = (/** @type {string[]} */ texts) => texts.sort((one, other) => other.length - one.length).slice(0, 60);
  const whole = [...byOwner].slice(0, MAX_PROSE).map(([owner, texts]) => {
    const title = owner === document.documentElement && texts.join("").length < PARAGRAPH_LENGTH ? document.title : "";
    return told(owner, owner, tidy([...sample(texts), title].join(" "), SAMPLE_LENGTH));
  });
  return [...whole, ...paragraphs.map(([element, owner, text]) => told(element, owner, text))];
}

/** @type {(element: Element) => boolean} */
function blocksRendering(element) {
  if (element instanceof HTMLScriptElement) return !element.async && !element.defer && element.type !== "module";

  return element instanceof HTMLLinkElement && matchMedia(element.media || "all").matches;
}

export const embeds = () =>
  matchingAny(["script[src]", "link[rel~=stylesheet i][href]", "iframe[src]"])
    .slice(0, 500)
    .map((element) => ({
      element,
      url: URL.parse(element.getAttribute("src") ?? element.getAttribute("href") ?? "", document.baseURI)?.href ?? "",
    }))
    .filter(({ url }) => url.startsWith("http"))
    .map(({ element, url }) => ({
      element: describe(element),
      tag: element.localName,
      url,
      // A sheet that is loaded for print, and switched over afterwards, has a handler for that.
      blocks_rendering: blocksRendering(element) && !matches(element, "link[onload]"),
      is_guarded: matches(element, "iframe[sandbox],:not(iframe)[integrity]:not([integrity=''])"),
    }));
