// Watches one action: where its input went, and what came of it.

import { mutations } from "../core/scene.js";
import { flatClosest } from "../core/tree.js";
import { askPage, nextFrame, nextRender } from "../load/turns.js";
import { guardEdits, PressGuard } from "./guard.js";
import { movingAnimations } from "./motion.js";
import { setActing } from "./restless.js";
import { Traces, UNSEEN_DEEDS } from "./traces.js";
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

/** Whether an edit or a move of the pointer has set nothing off, so that no frame need be waited for. */
export async function isStill() {
  await nextRender();
  return watch?.traces.records.length === 0 && !askPage("timers") && movingAnimations().length === 0;
}

/** Whether the input changed the page there and then, and left nothing that a frame would bring. */
function isAnswered() {
  const traces = watch?.traces;
  if (!traces?.records.length || window !== window.top || window.length > 0) return false;
  // What the browser does for these begins a little later.
  if (traces.target && flatClosest(traces.target, "a[href],form,summary,[popovertarget],[commandfor]")) return false;
  const isAnimating = document.getAnimations().some(({ playState }) => playState === "running");
  return !isAnimating && ![...UNSEEN_DEEDS, "observes", "ticking", "timers"].some(askPage);
}

/**
 * Waits for what an action set off: short timers, transitions and the renders that follow them.
 * @type {(deadline: number, isLocal: boolean) => Promise<boolean>} `isLocal` if it made no request. Gives whether the page came to rest.
 */
export async function restAfterAction(deadline, isLocal) {
  if (isLocal && isAnswered()) return true;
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
