// Runs axe-core: in full at the first viewport, and after that only on what a new width changed.

import { describe, describingCandidates } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { boxOf, scene } from "../core/scene.js";
import { scrolls } from "../core/style.js";
import { flatClosest, flatParent, leadingText, tidy } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { accessibleName } from "../drive/semantics.js";
import { isCopy, readSheets } from "../styles/sheets.js";

/** @import { ProbeSettings } from "../artifacts.js" */
/** @import { AxeResults, ElementContext, NodeResult, Result, RunOptions } from "axe-core" */
/** @import { SheetRule } from "../styles/sheets.js" */
/** @import { Box } from "../core/box.js" */

/** Our own rules decide these. */
const REPLACED_AXE_RULES = ["color-contrast", "color-contrast-enhanced", "target-size", "image-alt"];
/** These ask about a whole page, which neither a frame nor a changed part is. */
const WHOLE_PAGE_AXE_RULES = [
  "bypass",
  "document-title",
  "html-has-lang",
  "landmark-one-main",
  "page-has-heading-one",
  "region",
];
/** These compare elements across a document, so a changed part cannot be judged alone. */
const OUTLINE_AXE_RULES = [
  "heading-order",
  "landmark-no-duplicate-banner",
  "landmark-no-duplicate-contentinfo",
  "landmark-no-duplicate-main",
  "landmark-unique",
];
/** No other asks whether a box scrolls. */
const SCROLLING_AXE_RULE = "scrollable-region-focusable";
/** axe-core leaves these to a person, since their harm is in doubt. The fault is not, so they count as minor. */
const CERTAIN_REVIEWS = ["aria-prohibited-attr", "th-has-data-cells"];
const OUTLINE = "h1,h2,h3,h4,h5,h6,header,footer,main,nav,aside,search,form,section,[role]";
/** With more changed parts than this, axe is faster on the whole document. */
const MAX_AXE_SCOPES = 200;

/** axe-core takes a box to scroll once it hides more than this. */
const AXE_SCROLL_BUFFER_PX = 13;

/** @type {{ rule: Result, node: NodeResult, element: Element, isReview: boolean, wasRendered: boolean }[]} */
let axeFound = [];
/** @type {{ shown: Map<Element, string>, scrolling: Map<Element, string> } | null} */
let axeSaw = null;

export function forgetAxeResults() {
  [axeFound, axeSaw] = [[], null];
}

/** @type {(box: Box) => boolean} */
const doesScroll = ({ element, style }) =>
  (scrolls(style.overflowX) || scrolls(style.overflowY)) &&
  (element.scrollWidth > element.clientWidth + AXE_SCROLL_BUFFER_PX ||
    element.scrollHeight > element.clientHeight + AXE_SCROLL_BUFFER_PX);

/** @type {(boxes: Box[]) => Map<Element, string>} */
const statesOf = (boxes) =>
  new Map(boxes.map(({ element, style, ariaHidden }) => [element, `${style.visible} ${ariaHidden}`]));

/** @type {(before: Map<Element, string>, now: Map<Element, string>) => Element[]} */
const changedElements = (before, now) =>
  [...new Set([...before.keys(), ...now.keys()])].filter((element) => before.get(element) !== now.get(element));

/**
 * The outermost elements whose verdicts may differ from last time.
 * @type {(changed: Element[]) => Element[]}
 */
function changedScopes(changed) {
  // Hiding a child can take a control's name with it, or change what a list holds.
  const lists = changed.flatMap((element) =>
    matches(element.parentElement, "ul,ol,dl") && element.localName !== "li" ? element.parentElement : [],
  );
  const named = changed.flatMap((element) => flatClosest(element, "a,button,summary,h1,h2,h3,h4,[role]") ?? []);
  const labelled = changed.flatMap((element) => (element instanceof HTMLLabelElement && element.control) || []);
  const controls = named.flatMap((element) =>
    boxOf(element)?.control || /^h\d$/.test(element.localName) ? [element] : [],
  );
  const boxes = [...new Set([...changed, ...controls, ...labelled, ...lists])].flatMap(
    (element) => boxOf(element) ?? [],
  );
  /** @type {Box[]} */
  const scopes = [];
  for (const box of boxes.sort((one, other) => one.index - other.index))
    if (!scopes.at(-1)?.holds(box)) scopes.push(box);
  return scopes.map(({ element }) => element);
}

/**
 * The rules that these tags choose, or null for axe-core's usual ones. As there, an experimental or deprecated rule
 * needs that tag too.
 * @type {(tags: string[]) => string[] | null}
 */
function axeRulesTagged(tags) {
  if (tags.length === 0) return null;
  // A misspelt one would pass every page.
  const unknown = tags.find((tag) => axe.getRules([tag]).length === 0);
  if (unknown !== undefined) throw new Error(`axe-core has no tag ${JSON.stringify(unknown)}: correct the config`);
  const leftOut = ["experimental", "deprecated"].filter((tag) => !tags.includes(tag));
  return axe.getRules(tags).flatMap((rule) => (rule.tags.some((tag) => leftOut.includes(tag)) ? [] : rule.ruleId));
}

/** @type {(off: string[], aaa: boolean, tagged: string[] | null) => RunOptions} */
function allAxeRulesBut(off, aaa, tagged) {
  const on = tagged ?? (aaa ? axe.getRules(["wcag2aaa"]).map(({ ruleId }) => ruleId) : []);
  const untagged = tagged ? axe.getRules().flatMap(({ ruleId }) => (tagged.includes(ruleId) ? [] : ruleId)) : [];
  const unwanted = [...REPLACED_AXE_RULES, ...off, ...untagged];
  return { rules: Object.fromEntries([...on, ...unwanted].map((id) => [id, { enabled: !unwanted.includes(id) }])) };
}

/** @type {(element: Element | null) => boolean} A host or a slot with a negative tabindex keeps Tab from all in it. */
const isOutOfTabOrder = (element) =>
  element !== null &&
  ((matches(element, "[tabindex^='-']") && (element.shadowRoot !== null || element instanceof HTMLSlotElement)) ||
    isOutOfTabOrder(flatParent(element)));

/** @type {(hidden: Element) => boolean} */
function isOnlyBehindHosts(hidden) {
  const box = boxOf(hidden);
  const stops = (box ? boxesIn(box) : [])
    .map(({ element }) => element)
    .filter((element) => /** @type {HTMLElement} */ (element).tabIndex >= 0 || matches(element, "[contenteditable]"))
    .filter((element) => !matches(element, ":disabled,a:not([href],[tabindex])"));
  return stops.length > 0 && stops.every(isOutOfTabOrder);
}

/**
 * What axe-core does not know of the platform. The button of a customisable select is inert, and only its face.
 * @type {(rule: Result, element: Element) => boolean}
 */
const isMistaken = ({ id }, element) =>
  (id === "aria-hidden-focus" && isOnlyBehindHosts(element)) ||
  (id === "button-name" && matches(element, "select > button"));

/** @type {(context: ElementContext, choice: RunOptions) => Promise<typeof axeFound>} */
async function runAxe(context, choice) {
  /** @type {AxeResults} */
  const results = await axe.run(context, {
    preload: false,
    ...choice,
    iframes: false,
    selectors: false,
    elementRef: true,
    resultTypes: ["violations", "incomplete"],
  });
  const reviews = results.incomplete.filter(({ id }) => CERTAIN_REVIEWS.includes(id));
  return [...results.violations, ...reviews].flatMap((rule) =>
    rule.nodes.flatMap((node) => {
      const { element } = node;
      if (!element || isMistaken(rule, element)) return [];
      return [{ rule, node, element, isReview: reviews.includes(rule), wasRendered: boxOf(element) !== undefined }];
    }),
  );
}

/** That rule fetches each sheet that it cannot read, so it runs only where it has something to find. */
function mayLockOrientation() {
  const { rules } = readSheets();
  const turns = (/** @type {SheetRule} */ { conditions, style }) =>
    /orientation/.test(conditions.join()) && /rotate|matrix/.test(style.cssText);
  return rules.some(turns) && !rules.some(({ sheet }) => isCopy(sheet));
}

/** @param {ProbeSettings} settings */
export async function axeViolations({ aaa, axe_tags: tags }) {
  const tagged = axeRulesTagged(tags);
  const now = { shown: statesOf(scene().boxes), scrolling: statesOf(scene().boxes.filter(doesScroll)) };
  const changed = axeSaw && changedElements(axeSaw.shown, now.shown);
  const scrollsOtherwise = axeSaw !== null && changedElements(axeSaw.scrolling, now.scrolling).length > 0;
  const scopes = changed && changedScopes(changed);
  const isTop = window === window.top;
  if (!scopes || scopes.length > MAX_AXE_SCOPES || scopes.includes(document.documentElement)) {
    axeFound = await runAxe(document, allAxeRulesBut(isTop ? [] : WHOLE_PAGE_AXE_RULES, aaa, tagged));
    const orientation = { runOnly: ["css-orientation-lock"], preload: { assets: ["cssom"], timeout: 2000 } };
    const isWanted = !tagged || axe.getRules(tags).some(({ ruleId }) => orientation.runOnly.includes(ruleId));
    if (isTop && isWanted && mayLockOrientation()) axeFound.push(...(await runAxe(document, orientation)));
  } else {
    const pageWide = [...OUTLINE_AXE_RULES, ...WHOLE_PAGE_AXE_RULES];
    const stale = scopes.flatMap((element) => boxOf(element) ?? []);
    axeFound = axeFound.filter(({ element, wasRendered, rule }) => {
      const box = boxOf(element);
      if (!box) return !wasRendered && element.isConnected;
      return pageWide.includes(rule.id) || !stale.some((scope) => scope.holds(box));
    });
    if (scopes.length > 0) axeFound.push(...(await runAxe({ include: scopes }, allAxeRulesBut(pageWide, aaa, tagged))));
    const ofOutline = [...OUTLINE_AXE_RULES, ...(isTop ? ["landmark-one-main", "page-has-heading-one"] : [])];
    const runOnly = [
      ...(changed.some((element) => matches(element, OUTLINE)) ? ofOutline : []),
      ...(scrollsOtherwise ? [SCROLLING_AXE_RULE] : []),
    ].filter((id) => tagged?.includes(id) ?? true);
    if (runOnly.length > 0) {
      axeFound = axeFound.filter(({ rule }) => !runOnly.includes(rule.id));
      axeFound.push(...(await runAxe(document, { runOnly })));
    }
  }
  axeSaw = now;
  // How short its selectors are must not depend on what else ran in this pass.
  return describingCandidates(describeFound);
}

function describeFound() {
  const actIds = new Map(axe.getRules().map((rule) => [rule.ruleId, rule.actIds ?? []]));
  return axeFound.map(({ rule, node, element, isReview }) => ({
    axe_id: rule.id,
    impact: isReview ? "minor" : (node.impact ?? rule.impact ?? "minor"),
    help: rule.help,
    help_url: rule.helpUrl.split("?")[0],
    tags: rule.tags,
    act: actIds.get(rule.id) ?? [],
    element: describe(element),
    tag: element.localName,
    role: element.getAttribute("role"),
    html: startTagOf(element),
    levels: rule.id === "heading-order" ? headingLevels(element) : null,
    label_and_name: rule.id === "label-content-name-mismatch" ? labelAndName(element) : null,
    advice: tidy([...node.all, ...node.none, ...node.any][0]?.message ?? "", 200),
  }));
}

/** @type {(control: Element) => [string, string]} */
function labelAndName(control) {
  const text = leadingText(control, 300);
  // Nobody calls a control by its shortcut, unless that is all it says.
  const words = [...control.querySelectorAll("kbd:not(kbd *)")]
    .map((keys) => leadingText(keys, 40))
    .reduce((rest, keys) => {
      const at = rest.lastIndexOf(keys);
      return at < 0 ? rest : rest.slice(0, at) + rest.slice(at + keys.length);
    }, text);
  return [/\p{L}/u.test(words) ? tidy(words, 300) : text, accessibleName(control, "")];
}

const announcedHeadings = () =>
  scene().boxes.filter(
    ({ element, style, ariaHidden }) =>
      style.visible && !ariaHidden && matches(element, ":is(h1,h2,h3,h4,h5,h6):not([role]),[role=heading]"),
  );

/**
 * That of the heading before it, and its own.
 * @type {(heading: Element) => [number, number]}
 */
function headingLevels(heading) {
  const all = announcedHeadings();
  const before = all[all.findIndex(({ element }) => element === heading) - 1]?.element;
  const levelOf = (/** @type {Element} */ element) =>
    Math.max(0, Math.min(Number.parseInt(element.ariaLevel ?? element.localName[1], 10) || 2, 99));
  return [before ? levelOf(before) : 0, levelOf(heading)];
}

/** @type {(element: Element) => string} */
function startTagOf(element) {
  const names = element.getAttributeNames().filter((name) => name !== "value" && name !== "style");
  const attributes = names.map((name) => ` ${name}="${tidy(element.getAttribute(name) ?? "", 60)}"`);
  return tidy(`<${element.localName}${attributes.join("")}>`, 240);
}
