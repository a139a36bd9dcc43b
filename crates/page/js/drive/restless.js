// Tells an action's effects from those of a clock, a ticker or a carousel.

import { flatContains } from "../core/tree.js";
import { nextFrame } from "../load/turns.js";
import { liveElement } from "./uids.js";

/** Just past the tick of a clock. A change that came with the input itself can only be mistaken for a faster one. */
const SLOW_TICK_MS = 1100;
const FAST_TICK_MS = 60;
/** Such a change is doubted only in an element that has changed unprompted this often. */
const MANY_TICKS = 3;
const RECENT_MS = 10000;

/** @type {WeakMap<Element, { count: number, at: number }>} */
const ticks = new WeakMap();
let [isListening, isActing] = [false, false];
/** @type {Element[]} */
let lastRestless = [];

/** @type {(node: Node) => Element | null} */
export const elementAround = (node) => (node instanceof Element ? node : node.parentElement);

/** @type {(element: Element | null, at: number) => void} */
function noteTick(element, at) {
  const known = element && ticks.get(element);
  if (element && known?.at !== at) ticks.set(element, { count: (known?.count ?? 0) + 1, at });
}

/** From here on, and back to the first paint, whatever changes between actions is remembered. */
export function listenForTicks() {
  if (isListening) return;
  isListening = true;
  for (const { element, time } of globalThis.pageglassChanges ?? []) noteTick(element.deref() ?? null, time);
  new MutationObserver((records) => {
    const now = performance.now();
    if (!isActing) for (const { target } of records.slice(0, 200)) noteTick(elementAround(target), now);
  }).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @type {(acting: boolean) => void} */
export function setActing(acting) {
  isActing = acting;
}

/**
 * Those of the changed elements that change by themselves. Where the verdict hangs on it, it waits to see
 * whether they change once more with no input.
 * @type {(changed: Set<Element>, prompt: Set<Element>) => Promise<Element[]>}
 */
export async function restlessAmong(changed, prompt) {
  const start = performance.now();
  /** @type {(element: Element) => number} */
  const recentTicks = (element) => {
    const { count, at } = ticks.get(element) ?? { count: 0, at: 0 };
    return start - at < RECENT_MS ? count : 0;
  };
  const suspects = [...changed].filter((element) => recentTicks(element) >= (prompt.has(element) ? MANY_TICKS : 1));
  /** @type {(element: Element) => boolean} */
  const isProven = (element) => (ticks.get(element)?.at ?? 0) > start;
  if (suspects.length === changed.size) {
    const patience = suspects.some((element) => prompt.has(element)) ? FAST_TICK_MS : SLOW_TICK_MS;
    while (!suspects.every(isProven) && performance.now() - start < patience) await nextFrame();
    for (const element of suspects) if (!isProven(element)) ticks.delete(element);
  }
  lastRestless = suspects.filter(isProven);
  return lastRestless;
}

/**
 * For each changed node of the tree, whether a restless element accounts for it. Null stands for one that went.
 * @type {(uids: (number | null)[]) => boolean[]}
 */
export const blamedOnTicks = (uids) =>
  uids.map((uid) => {
    const element = uid === null ? null : liveElement(uid);
    const isNear = (/** @type {Element} */ restless) =>
      uid === null || (element !== null && (flatContains(restless, element) || flatContains(element, restless)));
    return lastRestless.some(isNear);
  });
