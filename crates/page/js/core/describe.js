// Names elements: for people (label), for tools (selector), and across runs (subject).

import { shifted, toRect } from "./area.js";
import { lookUp, perPass, perTree } from "./memo.js";
import { flatContains, flatParent, leadingText, rootOf, tidy } from "./tree.js";
import { contains } from "./unshadowed.js";

/** @import { Element as Described, Rect } from "../artifacts.js" */
/** @import { Area } from "./area.js" */

/**
 * Where this document is in the top page.
 * @typedef {{ frame: number, selector: string, subject: string, x: number, y: number }} Place
 */

/** @type {Place} */
let documentPlace = { frame: 0, selector: "", subject: "", x: 0, y: 0 };

/** @type {(place: Place) => void} */
export function setPlace(place) {
  documentPlace = place;
}

/** @type {{ bars: Element[], px: number }} What a whole picture of an app shell has further down than the viewport has. */
let lowered = { bars: [], px: 0 };

/** @type {(bars: Element[], px: number) => void} */
export function setLowered(bars, px) {
  lowered = { bars, px };
}

export const frameNumber = () => documentPlace.frame;

/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();
/** @type {WeakRef<Element>[]} */
const handled = [];

/** @type {(element: Element) => number} */
export function handleOf(element) {
  const handle = handles.get(element) ?? handled.push(new WeakRef(element)) - 1;
  handles.set(element, handle);
  return handle;
}

export const handleCount = () => handled.length;

/** @type {(handle: number) => Element} */
export function elementOf(handle) {
  const element = handled[handle]?.deref();
  if (!element) throw new Error("the element has left the page");
  return element;
}

/** Names that frameworks count up or bundlers hash, and that the next build will change. */
const GENERATED =
  /[:«»]|^_r_|\d{4,}|^(css|sc|jsx|svelte|astro|emotion|jss|makeStyles)-|^(ember|ext-gen|yui_|radix-|headlessui-|mui-|react-aria|react-select-|mat-.*-\d|cdk-.*-\d|v-\d)|^_|_[\w-]{5}_\d+$|(__|___)(?=[\w-]{5,8}$).*[\dA-Z]|(^|[-_])(?=[a-z]*\d[a-z\d]*[a-z]\d|[a-z]*\d+[a-z]{2,}\d)[a-z\d]{5,}$/;

/** @type {(name: string) => boolean} */
export const isGeneratedName = (name) => GENERATED.test(name);

/** @type {(root: Document | ShadowRoot) => Map<string, number>} */
const idCounts = perTree((root) => {
  const counts = new Map();
  for (const element of root.querySelectorAll("[id]")) {
    const id = element.getAttribute("id");
    counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  return counts;
});

/** @type {(element: Element) => string | null} */
export function stableId(element) {
  const id = element.getAttribute("id");
  return id && !GENERATED.test(id) && idCounts(rootOf(element)).get(id) === 1 ? `#${CSS.escape(id)}` : null;
}

/** styled-components puts a hash of an element's styles, in letters alone, straight after its component's id. */
const STYLED_HASHES = /(?<=sc-[\w-]+)( [a-zA-Z]{5,7})+(?= |$)/g;

/** @type {(element: Element) => string[]} */
function plainClasses(element) {
  const names = [...element.classList];
  const hashes = names.join(" ").match(STYLED_HASHES)?.join("") ?? "";
  const isHash = (/** @type {string} */ name) => /(^|-)sc-/.test(name) || (/[A-Z]/.test(name) && hashes.includes(name));
  return names.filter((name) => /^[a-z][\w-]*$/i.test(name) && !GENERATED.test(name) && !isHash(name));
}

/** @type {(element: Element) => string} */
export const tagAndClasses = (element) =>
  [CSS.escape(element.localName), ...plainClasses(element).slice(0, 2)].join(".");

/** @type {(element: Element) => string} */
export function shapeOf(element) {
  const parent = flatParent(element);
  return `${parent ? tagAndClasses(parent) : ""} > ${tagAndClasses(element)}`.toWellFormed();
}

/**
 * A step for each child that tells it from its siblings.
 * @type {(parent: ParentNode) => Map<Element, string>}
 */
const childSteps = perTree((parent) => {
  /** @type {Map<string, number>} */
  const counts = new Map();
  /** @type {(key: string) => number} */
  const count = (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0;
  /** @type {[Element, number][]} */
  const children = [];
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    children.push([child, count(child.localName)]);
    for (const name of child.classList) count(`${child.localName}.${name}`);
  }
  return new Map(
    children.map(([child, position]) => {
      const tag = child.localName;
      const isAlone = counts.get(tag) === 1;
      const own = plainClasses(child).find((name) => counts.get(`${tag}.${name}`) === 1);
      const detail = own ? `.${own}` : isAlone ? "" : `:nth-of-type(${position})`;
      return [child, CSS.escape(tag) + detail];
    }),
  );
});

/**
 * The last step of a selector that leads to it from the top.
 * @type {(element: Element) => string}
 */
export function stepTo(element) {
  const { parentNode: parent } = element;
  const step = stableId(element) ?? (parent && childSteps(parent).get(element)) ?? element.localName;
  return parent instanceof ShadowRoot ? `>>> ${step}` : step;
}

/** Past this many in one pass, proving that a shorter selector is unique costs more than it gives. */
const MAX_SHORTENED = 150;
const MAX_CANDIDATES_SHORTENED = 1000;
const shortenings = perPass(() => ({ left: MAX_SHORTENED }));

/**
 * For a probe that describes many elements that will be no findings. They must not cost the findings their short
 * selectors.
 * @type {<Result>(probe: () => Result) => Result}
 */
export function describingCandidates(probe) {
  const budget = shortenings();
  const { left } = budget;
  budget.left = MAX_CANDIDATES_SHORTENED;
  try {
    return probe();
  } finally {
    budget.left = left;
  }
}

/** @type {(root: Document | ShadowRoot) => (selector: string) => boolean} */
const isUniqueIn = perTree((root) => {
  /** @type {Map<string, boolean>} */
  const known = new Map();
  return (selector) => lookUp(known, selector, () => root.querySelectorAll(selector).length === 1);
});

/** @type {(element: Element) => string} */
function localSelector(element) {
  const root = rootOf(element);
  const mayShorten = shortenings().left-- > 0;
  const steps = [];
  for (let node = /** @type {Element | null} */ (element); node; node = node.parentElement) {
    const id = stableId(node);
    steps.unshift(id ?? (node.parentNode && childSteps(node.parentNode).get(node)) ?? node.localName);
    if (id || node === document.body) break;
    const saysEnough = steps.length > 1 || !/^(div|span)\b(?!\.)|:nth/.test(steps[0]);
    if (mayShorten && saysEnough && isUniqueIn(root)(steps.join(" > "))) break;
  }
  return steps.join(" > ");
}

/** @type {(element: Element) => string} */
export const pathTo = perPass((element) => {
  const root = rootOf(element);
  return (root instanceof ShadowRoot ? `${pathTo(root.host)} >>> ` : "") + localSelector(element);
});

/** @type {(element: Element) => string} */
export const selectorOf = (element) => (documentPlace.selector + pathTo(element)).toWellFormed();

/** @type {Record<string, string>} */
const KINDS = {
  a: "link",
  img: "image",
  p: "paragraph",
  li: "list item",
  ul: "list",
  ol: "list",
  td: "cell",
  th: "cell",
  iframe: "frame",
  html: "the page",
};

/** @type {(element: Element) => string} */
function wordsOf(element) {
  const named = ["aria-label", "alt"].map((name) => element.getAttribute(name)).find(Boolean);
  const label = element instanceof HTMLInputElement ? element.labels?.[0] : null;
  const isButton = element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type);
  const caption = element instanceof HTMLTableElement ? element.caption : null;
  const words = named ?? (isButton ? element.value : leadingText(label ?? caption ?? element, 40));
  const fallback = ["placeholder", "title", "name"].map((name) => element.getAttribute(name)).find(Boolean);
  const source = element.getAttribute("src") ?? "";
  const file = source.startsWith("data:") ? "" : (source.split(/[?#]/)[0].split("/").pop() ?? "");
  return tidy(words || fallback || file, 40);
}

/** A select's options are its answers, and not its name. @type {(select: HTMLSelectElement) => string} */
function wordsOfSelect(select) {
  const parts = [...(select.labels[0]?.childNodes ?? [])].filter((part) => !contains(part, select));
  const label = parts.map((part) => (part instanceof Element ? leadingText(part, 40) : part.nodeValue)).join(" ");
  const [named, ...fallbacks] = ["aria-label", "title", "name"].map((name) => select.getAttribute(name));
  return [named, label, ...fallbacks].map((words) => tidy(words ?? "", 40)).find(Boolean) ?? "";
}

/** Subjects still quote a select's options, so that its findings keep their ids. @type {typeof wordsOf} */
const shownWordsOf = (element) => (element instanceof HTMLSelectElement ? wordsOfSelect(element) : wordsOf(element));

/** @type {(element: Element, read?: typeof wordsOf) => string} */
function labelOf(element, read = wordsOf) {
  const tag = element.localName;
  const kind = /^h[1-6]$/.test(tag) ? "heading" : Object.hasOwn(KINDS, tag) ? KINDS[tag] : tag;
  const words = tag === "html" || tag === "body" ? "" : read(element);
  return words ? `${kind} "${words}"` : kind;
}

/**
 * Counters, prices and file hashes change between runs without making it another element.
 * @type {(element: Element) => string}
 */
const signatureOf = (element) =>
  labelOf(element)
    .replace(/[.-][\w-]{8}(\.\w+")$/, "$1")
    .replace(/\d+/g, "0")
    .slice(0, 36);

/** @type {(element: Element) => Element | null} */
const anchorAbove = perTree((element) => {
  const parent = element.parentElement;
  return parent && (stableId(parent) ? parent : anchorAbove(parent));
});

/**
 * Which of its lookalikes each element of one tag is, among those under the same id.
 * @type {(scope: ParentNode) => (tag: string) => Map<Element, string>}
 */
const twinsIn = perPass((scope) =>
  perPass((/** @type {string} */ tag) => {
    const [seen, subjects] = [new Map(), new Map()];
    for (const element of scope.querySelectorAll(CSS.escape(tag))) {
      if (stableId(element) || (anchorAbove(element) ?? rootOf(element)) !== scope) continue;
      const signature = signatureOf(element);
      seen.set(signature, (seen.get(signature) ?? 0) + 1);
      subjects.set(element, `${signature} ${seen.get(signature)}`);
    }
    return subjects;
  }),
);

/**
 * Fixed at first sight, so that an element is the same subject at every width.
 * @type {WeakMap<Element, string>}
 */
let knownSubjects = new WeakMap();

/** Describes elements as in a document that no audit has looked at. */
export function forgetPlace() {
  documentPlace = { frame: 0, selector: "", subject: "", x: 0, y: 0 };
  knownSubjects = new WeakMap();
  setLowered([], 0);
}

/** @type {(element: Element) => string} */
function subjectOf(element) {
  const known = knownSubjects.get(element);
  if (known) return known;
  const root = rootOf(element);
  const host = root instanceof ShadowRoot ? `${subjectOf(root.host)} >>> ` : "";
  let subject = stableId(element);
  if (!subject) {
    const anchor = anchorAbove(element);
    const twin = twinsIn(anchor ?? root)(element.localName).get(element);
    subject = `${anchor ? stableId(anchor) : ""} ${twin ?? signatureOf(element)}`;
  }
  knownSubjects.set(element, host + subject);
  return host + subject;
}

/** @type {(area: Area) => Rect} */
export const inTopPage = (area) => toRect(shifted(area, scrollX + documentPlace.x, scrollY + documentPlace.y));

/** @type {(element: Element, area?: Area) => Described} */
export const describe = (element, area = element.getBoundingClientRect()) =>
  described(element, wordingOf(element), area);

/** @type {(element: Element) => Pick<Described, "label" | "shape">} */
const wordingOf = (element) => ({ label: labelOf(element, shownWordsOf), shape: shapeOf(element) });
const keptWordingOf = perTree(wordingOf);

/**
 * For what a sweep describes again at each width. Only after `scene`, which notices any change to the DOM.
 * @type {(element: Element) => Described}
 */
export const describeInScene = perPass((element) =>
  described(element, keptWordingOf(element), element.getBoundingClientRect()),
);

/** @type {(element: Element, wording: Pick<Described, "label" | "shape">, area: Area) => Described} */
function described(element, { label, shape }, area) {
  return {
    handle: { frame: documentPlace.frame, node: handleOf(element) },
    selector: selectorOf(element),
    label,
    subject: (documentPlace.subject + subjectOf(element)).toWellFormed(),
    shape,
    bounds: inTopPage(lowered.bars.some((bar) => flatContains(bar, element)) ? shifted(area, 0, lowered.px) : area),
  };
}

/**
 * The element to name for some text: its own, or a wrapper with an id that holds nothing else.
 * @type {(owner: Element) => Element}
 */
export function speakerFor(owner) {
  let element = owner;
  for (let depth = 0; depth < 3 && !stableId(element); depth++) {
    const parent = element.parentElement;
    if (parent?.id === "storybook-root") break;
    if (parent?.childElementCount !== 1 || parent.textContent?.trim() !== element.textContent?.trim()) break;
    element = parent;
  }
  return stableId(element) ? element : owner;
}
