// Watches one action: where its events went, and what it did that the accessibility tree does not show.

import { pageScroller } from "../core/clip.js";
import { mutations } from "../core/scene.js";
import { flatContains, rootOf } from "../core/tree.js";
import { askPage, nextFrame } from "../load/still.js";
import { coverAround, movingAnimations, reaches } from "./aim.js";
import { elementAround, restlessAmong, setActing } from "./restless.js";
import { briefOf, lastingSelector } from "./snapshot.js";
import { liveElement } from "./uids.js";

const PRESS_EVENTS = "pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu".split(" ");
/** Marks that libraries put on whatever the pointer or the focus visits. */
const PASSING_MARK = /focus|hover|ripple/i;
/** A page that animates by script never has a still frame. */
const LONGEST_CHURN_MS = 200;

/**
 * @typedef {object} Witness
 * @property {Element | null} target
 * @property {Element | null} receiver Where the first event went.
 * @property {boolean} arrived
 * @property {MutationRecord[]} records
 * @property {Set<Element>} prompt What changed while the input was being handled.
 * @property {boolean} scrolled
 * @property {() => void} stop
 */

/** @type {Witness | null} */
let witness = null;

/**
 * With `stop`, a press that something else gets at the last moment has no effect.
 * @type {(uid: number | null, strays: "ignore" | "note" | "stop") => void}
 */
export function beginWitness(uid, strays) {
  witness?.stop();
  const ending = new AbortController();
  let isHandling = false;
  const observer = new MutationObserver((records) => {
    for (const { target: node } of isHandling ? records.slice(0, 500) : [])
      seen.prompt.add(elementAround(node) ?? document.documentElement);
    if (seen.records.length < 500) seen.records.push(...records.slice(0, 500));
  });
  const target = uid === null ? null : liveElement(uid);
  const stop = () => {
    ending.abort();
    observer.disconnect();
    setActing(false);
  };
  /** @type {Witness} */
  const seen = { target, receiver: null, arrived: false, records: [], prompt: new Set(), scrolled: false, stop };
  witness = seen;
  setActing(true);
  for (const root of new Set([document, rootOf(target ?? document)])) {
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
  }
  const options = { capture: true, signal: ending.signal };
  const noteHandling = () => {
    isHandling = true;
    setTimeout(() => (isHandling = false));
  };
  for (const type of [...PRESS_EVENTS, "keydown", "input"]) addEventListener(type, noteHandling, options);
  const startedAt = pageScroller().scrollTop;
  addEventListener(
    "scroll",
    (event) => (seen.scrolled ||= event.target === document && pageScroller().scrollTop !== startedAt),
    options,
  );
  if (!target || strays === "ignore") return;
  /** @type {(event: Event) => void} */
  const guard = (event) => {
    if (!event.isTrusted) return;
    if (!seen.receiver) {
      seen.receiver = event.composedPath().find((node) => node instanceof Element) ?? null;
      seen.arrived = reaches(target, seen.receiver);
    }
    if (seen.arrived || strays === "note") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, guard, options);
}

/** @type {(value: string | null) => string | undefined} */
const lastingPart = (value) =>
  value
    ?.split(/\s+/)
    .filter((word) => word && !PASSING_MARK.test(word))
    .join(" ");

/** @type {(records: MutationRecord[], target: Element | null) => string | null} */
function lastingChange(records, target) {
  /** @type {Map<Node, Set<string>>} */
  const judged = new Map();
  for (const { target: node, attributeName: name, oldValue, addedNodes, removedNodes } of records) {
    const element = elementAround(node);
    if (!element?.isConnected || element.closest("head") || PASSING_MARK.test(name ?? "")) continue;
    if (name === null) {
      const isDecoration =
        target && flatContains(target, element) && ![...addedNodes].some((added) => added.textContent);
      const lasts =
        [...addedNodes].some((added) => added.isConnected) || [...removedNodes].some((gone) => !gone.isConnected);
      const isRewrite =
        addedNodes.length === 1 && removedNodes.length === 1 && addedNodes[0].isEqualNode(removedNodes[0]);
      if (lasts && !isDecoration && !isRewrite) return `the content of ${lastingSelector(element)}`;
    } else if (!judged.get(element)?.has(name)) {
      // The first record of an attribute has its value from before the action.
      judged.set(element, (judged.get(element) ?? new Set()).add(name));
      const isList = name === "class" || name === "style";
      const [before, after] = [oldValue, element.getAttribute(name)].map((value) =>
        lastingPart(value ?? (isList ? "" : null)),
      );
      if (before !== after) return `the ${name} attribute of ${lastingSelector(element)}`;
    }
  }
  return null;
}

/** Stops guarding, and says where the press went. */
export function receipt() {
  if (!witness) return { arrived: null };
  const { target, receiver, arrived } = witness;
  witness.arrived = true;
  witness.receiver ??= target;
  if (arrived || !target || !receiver) return { arrived };
  return { arrived, by: briefOf(coverAround(receiver, target)) };
}

/**
 * With `doubts`, it may wait to see whether what changed also changes by itself.
 * @type {(doubts: boolean) => Promise<object>}
 */
export async function endWitness(doubts) {
  const seen = witness;
  witness = null;
  seen?.stop();
  const { records = [], target = null, prompt = new Set(), scrolled = false } = seen ?? {};
  const changed = new Set(doubts ? records.flatMap((record) => elementAround(record.target) ?? []) : []);
  /** @type {Set<Element | null>} */
  const restless = new Set(await restlessAmong(changed, prompt));
  const own = records.filter((record) => !restless.has(elementAround(record.target)));
  const markup = lastingChange(own, target);
  return { markup, scrolled, has_restless: restless.size > 0 && markup === null };
}

/** @type {() => Promise<void>} */
const nextTask = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve();
    channel.port2.postMessage(null);
  });

/** Whether an edit has set nothing off, so that no frame need be waited for. */
export async function isStillAfterEdit() {
  // A framework's scheduler may take a task to start rendering, and another for its effects.
  for (let turn = 0; turn < 3; turn++) await nextTask();
  return witness?.records.length === 0 && !askPage("timers") && movingAnimations().length === 0;
}

/**
 * Waits for what an action set off: short timers, transitions and the renders that follow them.
 * @type {(deadline: number) => Promise<boolean>} Whether the page came to rest.
 */
export async function restAfterAction(deadline) {
  const start = performance.now();
  const state = () => `${mutations()} ${scrollX} ${scrollY}`;
  for (let churn = 0; performance.now() - start < deadline; ) {
    const [before, frameStart] = [state(), performance.now()];
    await nextFrame();
    const isChanging = state() !== before;
    if (isChanging) churn += performance.now() - frameStart;
    const isDue = askPage("timers");
    if (!isDue && movingAnimations().length === 0 && (!isChanging || churn > LONGEST_CHURN_MS)) return true;
  }
  return false;
}
