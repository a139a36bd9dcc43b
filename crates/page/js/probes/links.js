// Where the page leads, and what its links say.

import { isSeen } from "../core/clip.js";
import { cuePattern } from "../core/cues.js";
import { describe } from "../core/describe.js";
import { scene } from "../core/scene.js";
import { flatClosest, flatParent, leadingText, rootOf } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { accessibleName, roleOf } from "../drive/semantics.js";
import { askAboutClick } from "../explore/seal.js";
import { matchingAny } from "./concealed.js";

/** @import { ProbeSettings } from "../artifacts.js" */

const MAX_SHORT_LINKS = 200;
const ACTS_AS_BUTTON =
  "[role=button],[role=tab],[onclick],[aria-haspopup],[aria-expanded],[data-toggle],[data-bs-toggle]";

const MAX_SHORT_LINK_LENGTH = 60;
/** What a card's heading counts for, however short it is. */
const WORDS_OF_A_HEADING = 2;

const IS_BUTTON =
  "[role=button],[role=switch],[role=checkbox],[role=menuitemcheckbox],[aria-pressed],[data-toggle=modal],[data-bs-toggle=modal]";

export const NAMES_A_METHOD = ["data-method", "data-turbo-method", "up-method", "data-ajax-method"]
  .map((name) => `[${name}]:not([${name}=get i])`)
  .concat(["post", "put", "patch", "delete"].flatMap((method) => [`[hx-${method}]`, `[data-hx-${method}]`]))
  .join();
export const DANGER_CLASS = /(?:^|[\s_/#-])(danger|destructive|delete|remove|trash|log-?out|sign-?out)(?:$|[\s_.-])/i;
const LABELLING = ["aria-label", "title", "alt"];
/** What a handler returns decides whether its link is followed. */
const ASKS_FIRST = /confirm|\bswal\b|bootbox|\breturn\s+[\w.]+\(\s*(this\s*)?\)/i;

/** @type {(element: Element) => boolean} */
export const asksToConfirm = (element) =>
  [...element.attributes].some(
    ({ name, value }) => /confirm/i.test(name) || (/click/.test(name) && ASKS_FIRST.test(value)),
  ) ||
  /(^|[\s_-])confirm($|[\s_-])/i.test(element.getAttribute("class") ?? "") ||
  askAboutClick(element, "confirms");

/** @type {(link: Element) => string[]} */
const linkLabels = (link) =>
  [link, ...link.querySelectorAll("[aria-label],[title],img")]
    .slice(0, 3)
    .flatMap((part) => [part === link ? link.textContent : "", ...LABELLING.map((name) => part.getAttribute(name))])
    .map((label) => label?.trim().slice(0, 80).toWellFormed() ?? "")
    .filter(Boolean);

const anchors = () =>
  matchingAny(["a[href],area[href]"])
    .filter((link) => link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement)
    .slice(0, 20000);

/** @type {(link: HTMLAnchorElement | HTMLAreaElement) => boolean} */
function lacksFragment(link) {
  const [here, id] = [location.href.split("#")[0], link.hash.slice(1)];
  if (link.href.split("#")[0] !== here || /^(top$|$|[/!?]|:~:)|=/i.test(id) || matches(link, ACTS_AS_BUTTON))
    return false;
  let decoded = id;
  try {
    decoded = decodeURIComponent(id);
  } catch {
    // The browser then looks for it as it is written.
  }
  return [id, decoded].every((name) => !document.getElementById(name) && document.getElementsByName(name).length === 0);
}

export function links() {
  /** @type {Map<Element, number>} */
  const rows = new Map();
  return anchors().map((link) => {
    const row = flatClosest(link, "tr,li,[role=row],[role=listitem]");
    if (row && !rows.has(row)) rows.set(row, rows.size);
    const parts = [link, ...link.querySelectorAll("i,svg,use,span,img")].slice(0, 4);
    const signs = {
      labels: linkLabels(link),
      has_method: matches(link, NAMES_A_METHOD),
      confirms: asksToConfirm(link),
      is_button: matches(link, IS_BUTTON),
      is_nofollow: link.relList.contains("nofollow"),
      // A badge in a link is red for what it counts.
      looks_dangerous: parts.some((part) => {
        const icon = part === link ? "" : (part.getAttribute("src") ?? part.getAttribute("href") ?? "");
        const classes = `${part.getAttribute("class") ?? ""} ${icon.slice(-24)}`;
        return DANGER_CLASS.test(classes) && (part === link || !/danger/.test(classes));
      }),
      row: row && rows.get(row),
    };
    const url = link.href.toWellFormed();
    return { url, signs, downloads: link.hasAttribute("download"), lacks_fragment: lacksFragment(link) };
  });
}

/**
 * For each address, the first link to it, and one that shows if there is one.
 * @param {string[]} urls
 */
export function linksTo(urls) {
  const all = Map.groupBy(anchors(), (link) => link.href);
  return urls.map((url) => {
    const link = all.get(url)?.find((link) => link.checkVisibility()) ?? all.get(url)?.[0];
    return link && describe(link);
  });
}

/** Those that open a tab, or pass an address on. */
export const outwardLinks = () =>
  anchors()
    .filter((link) => link.protocol.startsWith("http"))
    .map((link) => ({ link, shares: link.target === "_blank" && !/no(opener|referrer)/i.test(link.rel) }))
    .filter(({ link, shares }) => shares || /=(https?|\/\/|%2f%2f)/i.test(link.search))
    .slice(0, MAX_SHORT_LINKS)
    .map(({ link, shares }) => ({ element: describe(link), url: link.href.toWellFormed(), shares_opener: shares }));

/** @type {(text: string) => number} */
const wordCount = (text) => text.match(/[\p{L}\p{N}]+/gu)?.length ?? 0;

/**
 * What WCAG counts as a link's context, and the heading of the card that it ends.
 * @type {(link: Element, block: Element) => number}
 */
function contextWords(link, block) {
  const ids = link.getAttribute("aria-describedby")?.split(/\s+/) ?? [];
  const described = ids.map((id) => rootOf(link).getElementById(id)?.textContent).join(" ");
  const parent = flatParent(link) ?? link;
  const holders = [block, flatClosest(parent, "p"), flatClosest(parent, "li,dd,tr,[role=listitem],[role=row]")];
  const own = wordCount(leadingText(link, 200));
  const around = holders.map((holder) => {
    if (!holder || holder === link) return 0;
    // Of a block that holds other blocks, only its own lines count.
    const runs = holder === block ? (scene().byElement.get(block)?.runs ?? []) : null;
    return wordCount(runs ? runs.map(({ node }) => node.data).join(" ") : leadingText(holder, 300)) - own;
  });
  const card = [parent, flatParent(parent)].find(
    (above) => above && !matches(above, "body,main,html") && above.querySelectorAll("h1,h2,h3,h4,h5,h6").length === 1,
  );
  return Math.max(
    wordCount(`${described} ${link.getAttribute("title") ?? ""}`),
    card ? WORDS_OF_A_HEADING : 0,
    ...around,
  );
}

/** @param {ProbeSettings} settings */
export function linkTexts({ cues }) {
  const cue = cuePattern(cues.generic_link);
  const found = [];
  for (const box of scene().controls) {
    const { element } = box;
    if (found.length >= MAX_SHORT_LINKS) break;
    if (!matches(element, "a,[role=link]") || box.ariaHidden) continue;
    const words = `${element.textContent?.trim()} ${element.ariaLabel ?? ""} ${element.querySelector("img")?.alt ?? ""}`;
    if (
      words.length > MAX_SHORT_LINK_LENGTH ||
      !cue.test(words.replace(/\s+/g, " ")) ||
      roleOf(element) !== "link" ||
      !isSeen(box)
    )
      continue;
    found.push({
      element: describe(element),
      name: accessibleName(element, "link"),
      context_words: contextWords(element, box.block.element),
    });
  }
  return found;
}
