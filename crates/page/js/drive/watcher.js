// Watches one action: where its input went, and what came of it.

import { mutations } from "../core/scene.js";
import { askPage, nextFrame } from "../load/still.js";
import { guardEdits, PressGuard } from "./guard.js";
import { movingAnimations } from "./motion.js";
import { setActing } from "./restless.js";
import { Traces } from "./traces.js";
import { liveElement } from "./uids.js";

/** A page that animates by script never has a still frame. */
const LONGEST_CHURN_MS = 200;

/** @type {{ traces: Traces, press: PressGuard | null, ending: AbortController } | null} */
let watch = null;

/** @type {(uid: number | null, onMiss: "ignore" | "note" | "stop" | "stop_edits") => void} */
export function beginWatch(uid, onMiss) {
  watch?.ending.abort();
  const [ending, target] = [new AbortController(), uid === null ? null : liveElement(uid)];
  const isPress = target && (onMiss === "note" || onMiss === "stop");
  setActing(true);
  ending.signal.addEventListener("abort", () => setActing(false));
  watch = {
    traces: new Traces(target, ending.signal),
    press: isPress ? new PressGuard(target, onMiss === "stop", ending.signal) : null,
    ending,
  };
  if (target && onMiss === "stop_edits") guardEdits(target, ending.signal);
}

export const receipt = () => watch?.press?.receipt() ?? {};

/**
 * With `doubts`, it may wait to see whether what changed also changes by itself.
 * @type {(doubts: boolean) => Promise<object>}
 */
export async function endWatch(doubts) {
  const seen = watch;
  watch = null;
  seen?.ending.abort();
  return (await seen?.traces.summary(doubts)) ?? {};
}

/** @type {() => Promise<void>} */
const nextTask = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve();
    channel.port2.postMessage(null);
  });

/** Whether an edit or a move of the pointer has set nothing off, so that no frame need be waited for. */
export async function isStill() {
  // A framework's scheduler may take a task to start rendering, and another for its effects.
  for (let turn = 0; turn < 3; turn++) await nextTask();
  return watch?.traces.records.length === 0 && !askPage("timers") && movingAnimations().length === 0;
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
