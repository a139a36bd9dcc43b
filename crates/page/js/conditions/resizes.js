// Tells what scripts do in answer to a resize from what they do anyway, so that a resized page is like a loaded one.

import { atRest, finishTransitions } from "../load/still.js";
import { holdGrownBoxes, noteReshaping, releaseGrownBoxes } from "./sizes.js";
import { holdSwitches, noteSwitching, pinSwitches, takeUpSwitches } from "./switches.js";

/** @import { Pins } from "./switches.js" */

/** A page that sets a switch back each time is left to it. */
const MAX_CORRECTIONS = 8;

/** 0 until the page is followed. */
let loadWidth = 0;
/** @type {Set<object>} The answers that are under way: the frame of a resize, and the timers that it armed. */
const answers = new Set();
let correctionsLeft = 0;
let isResized = false;

const resizeWatcher = new MutationObserver(noteChanges);

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  noteSwitching(records, answers.size > 0);
  if (answers.size === 0 || records.length === 0) return;
  noteReshaping(records);
  // Before the next listener measures anything.
  correct();
}

function correct(isAtRest = false) {
  const isChanged = correctionsLeft > 0 && holdSwitches(isAtRest && innerWidth === loadWidth);
  if (!isChanged) return false;
  correctionsLeft--;
  resizeWatcher.takeRecords();
  finishTransitions();
  return true;
}

/** @param {(end: () => void) => void} lastsUntil */
function beginAnswer(lastsUntil) {
  noteChanges(resizeWatcher.takeRecords());
  const answer = {};
  answers.add(answer);
  lastsUntil(() => {
    // A framework commits in a task of its own, which is queued by now.
    const channel = new MessageChannel();
    channel.port1.onmessage = () => answers.delete(answer);
    channel.port2.postMessage(null);
  });
}

function onResize() {
  // Observers of sizes run after the frame's callbacks, and what they ask for in the next frame.
  beginAnswer((end) => requestAnimationFrame(() => requestAnimationFrame(end)));
  [isResized, correctionsLeft] = [true, MAX_CORRECTIONS];
  takeUpSwitches();
  correct();
  finishTransitions();
  holdGrownBoxes(innerWidth / loadWidth);
}

function onRest() {
  isResized &&= [releaseGrownBoxes(), correct(true)].includes(true);
  // What comes next is our own doing, or a press's.
  if (!isResized) answers.clear();
  return isResized;
}

/** @param {Pins | null} pins */
export function followResizes(pins) {
  if (loadWidth === 0) {
    loadWidth = innerWidth;
    noteSwitching(globalThis.pageglassWidthChanges?.splice(0) ?? [], true, true);
    globalThis.pageglassWidthChanges = undefined;
    resizeWatcher.observe(document, { subtree: true, childList: true, attributeOldValue: true });
    addEventListener("pageglass:resized", onResize);
    addEventListener("pageglass:hurrying", () => beginAnswer((end) => setTimeout(end)));
    atRest.add(onRest);
  }
  if (!pins) return;
  pinSwitches(pins);
  correctionsLeft = MAX_CORRECTIONS;
  correct();
}
