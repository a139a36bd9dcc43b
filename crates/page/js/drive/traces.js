// What an action did that the accessibility tree does not show.

import { deepActiveElement, flatClosest, flatContains, leadingText, rootOf, tidy } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";
import { askPage } from "../load/turns.js";
import { PRESS_EVENTS } from "./guard.js";
import { elementAround, restlessAmong } from "./restless.js";
import { lastingSelector, shadowRootsSeen } from "./snapshot.js";

/** Marks that libraries put on whatever the pointer or the focus visits. */
const PASSING_MARK = /focus|hover|ripple/i;
const MOST_MUTATIONS = 500;
const MOST_TEXTS = 20;
/** What `preload/unseen.js` can be asked about. */
export const UNSEEN_DEEDS = ["storage", "clipboard", "socket", "media", "print", "canvas"];

export class Traces {
  /** @type {MutationRecord[]} */
  records = [];
  /** @type {Set<Element>} What changed while the input was being handled. */
  prompt = new Set();
  /** @type {{ parent: Element, text: string, isMessage: boolean }[]} */
  shown = [];
  scrolled = false;
  isHandling = false;
  hadFocus = deepActiveElement();
  title = document.title;

  /**
   * @param {Element | null} target
   * @param {AbortSignal} signal
   */
  constructor(target, signal) {
    this.target = target;
    const observer = new MutationObserver((records) => this.note(records.slice(0, MOST_MUTATIONS)));
    signal.addEventListener("abort", () => observer.disconnect());
    const options = { capture: true, signal };
    for (const root of new Set([document, rootOf(target ?? document), ...shadowRootsSeen()])) {
      observer.observe(root, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
      // A scroll event from before the input may still be due, and a caret scrolls its field.
      const isPane = (/** @type {Event} */ event) => !(event.target instanceof HTMLInputElement);
      root.addEventListener("scroll", (event) => (this.scrolled ||= this.hasInput && isPane(event)), options);
    }
    const noteInput = () => {
      this.isHandling = this.hasInput = true;
      setTimeout(() => (this.isHandling = false));
    };
    this.hasInput = false;
    for (const type of [...PRESS_EVENTS, "keydown", "input", "wheel"]) addEventListener(type, noteInput, options);
    askPage("forget");
  }

  /** @param {MutationRecord[]} records */
  note(records) {
    if (this.records.length < MOST_MUTATIONS) this.records.push(...records);
    for (const { type, target, addedNodes } of records) {
      const parent = elementAround(target);
      if (this.isHandling) this.prompt.add(parent ?? document.documentElement);
      for (const node of type === "characterData" ? [target] : addedNodes) {
        const holder = this.shown.length < MOST_TEXTS ? elementAround(node) : null;
        if (!parent || !holder?.checkVisibility({ visibilityProperty: true })) continue;
        const text = node instanceof Text ? tidy(node.data, 100) : node === holder ? leadingText(holder, 100) : "";
        const isMessage = flatClosest(holder, "[role=alert],[role=status],[aria-live],output") !== null;
        if (text) this.shown.push({ parent, text, isMessage });
      }
    }
  }

  /** @param {boolean} doubts */
  async summary(doubts) {
    const changed = new Set(doubts ? this.records.flatMap((record) => elementAround(record.target) ?? []) : []);
    /** @type {Set<Element | null>} */
    const restless = new Set(await restlessAmong(changed, this.prompt));
    const own = this.records.filter((record) => !restless.has(elementAround(record.target)));
    const markup = this.lastingChange(own) ?? (document.title === this.title ? null : "the title");
    const passed = this.shown.filter(({ parent, text }) => !restless.has(parent) && !stillHolds(parent, text));
    return {
      markup,
      scrolled: this.scrolled,
      has_restless: restless.size > 0 && markup === null,
      passed: passed.map(({ text, isMessage }) => ({ text, is_message: isMessage })),
      unseen: doubts ? UNSEEN_DEEDS.filter(askPage) : [],
      has_sent_focus: this.hasSentFocus(),
    };
  }

  /** A press takes the focus to its target, or to something around that. Anywhere else is the page's doing. */
  hasSentFocus() {
    const [focused, { target }] = [deepActiveElement(), this];
    if (!focused || !target || focused === this.hadFocus) return false;
    return !flatContains(focused, target) && !flatContains(target, focused);
  }

  /** @type {(element: Element, word: string) => boolean} */
  isPassingMark(element, word) {
    if (!PASSING_MARK.test(word) || matches(element, "html,body")) return false;
    const field = closest(element, "label")?.control;
    return [this.target, this.hadFocus].some(
      (visited) =>
        visited &&
        visited !== document.body &&
        (flatContains(visited, element) || flatContains(element, visited) || visited === field),
    );
  }

  /** @type {(records: MutationRecord[]) => string | null} */
  lastingChange(records) {
    /** @type {Map<Node, Set<string>>} */
    const judged = new Map();
    for (const record of records) {
      const [element, name] = [elementAround(record.target), record.attributeName];
      if (!element?.isConnected || this.isPassingMark(element, name ?? "")) continue;
      if (closest(element, "head") && !matches(element, "link[rel~=stylesheet]")) continue;
      if (name === null) {
        if (this.changesContent(record, element)) return `the content of ${lastingSelector(element)}`;
      } else if (!judged.get(element)?.has(name)) {
        // The first record of an attribute has its value from before the action.
        judged.set(element, (judged.get(element) ?? new Set()).add(name));
        const isList = name === "class" || name === "style";
        const [before, after] = [record.oldValue, element.getAttribute(name)].map((value) =>
          (value ?? (isList ? "" : null))
            ?.split(/\s+/)
            .filter((word) => word && !this.isPassingMark(element, word))
            .join(" "),
        );
        if (before !== after) return `the ${name} attribute of ${lastingSelector(element)}`;
      }
    }
    return null;
  }

  /** @type {(record: MutationRecord, element: Element) => boolean} */
  changesContent({ addedNodes, removedNodes }, element) {
    const [added, removed] = [[...addedNodes], [...removedNodes]];
    const isDecoration = this.target && flatContains(this.target, element) && !added.some((node) => node.textContent);
    const lasts = added.some((node) => node.isConnected) || removed.some((node) => !node.isConnected);
    const isRewrite = added.length === 1 && removed.length === 1 && added[0].isEqualNode(removed[0]);
    return lasts && !isDecoration && !isRewrite;
  }
}

/** @type {(parent: Element, text: string) => boolean} */
function stillHolds(parent, text) {
  const letters = (/** @type {string} */ words) => words.replace(/[\s…]/g, "");
  return parent.isConnected && letters(parent.textContent ?? "").includes(letters(text));
}
