// Brings the page to rest, so that what is measured is what a person would end up seeing.

import { pageScroller } from "../core/clip.js";
import { forgetScenes, forgetScenesInMotion, mutations } from "../core/scene.js";
import { askPage, hasQuickFrames, nextFrame, nextTimerTask, quickFrame } from "./turns.js";

/** @type {Set<Document | ShadowRoot>} */
export const animatedRoots = new Set([document]);

/** @type {(roots: (Document | ShadowRoot)[]) => void} */
export function addAnimatedRoots(roots) {
  for (const root of roots) animatedRoots.add(root);
}

/** An animation with more than this left is a timer, such as a toast's, and a page may act on its end. */
const LONGEST_ENTRANCE_MS = 1000;

/**
 * On a page that will be given back, the animations that we stopped, with where each was and how fast it ran.
 * @type {Map<Animation, [CSSNumberish | null, number]> | null}
 */
let frozenAnimations = null;

export function spareAnimations() {
  frozenAnimations ??= new Map();
}

export function thawAnimations() {
  for (const [animation, [time, rate]] of frozenAnimations ?? []) {
    // One that the page has cancelled would come back.
    if (animation.playState !== "idle") [animation.currentTime, animation.playbackRate] = [time, rate];
  }
  frozenAnimations = null;
}

/** @param {Animation} animation */
function bringToRest(animation) {
  const [end, rate] = [Number(animation.effect?.getComputedTiming().endTime), animation.playbackRate];
  const ends = Number.isFinite(end) && rate !== 0;
  if (ends && (!frozenAnimations || end - Number(animation.currentTime) <= LONGEST_ENTRANCE_MS)) {
    animation.finish();
  } else if (frozenAnimations) {
    // After pause(), a CSS animation would never again obey animation-play-state.
    frozenAnimations.set(animation, [animation.currentTime, rate]);
    [animation.playbackRate, animation.currentTime] = [0, ends ? end - 1 : 0];
  } else {
    animation.pause();
    animation.currentTime = 0;
  }
}

/**
 * Jumps transitions and animations to their end, and stops endless ones at their start.
 * @returns {boolean} Whether there were any.
 */
export function finishAnimations() {
  let any = false;
  // An inherited property can start a transition in a child as its parent's ends.
  for (let round = 0; round < 5; round++) {
    const running = [...animatedRoots]
      .flatMap((root) => root.getAnimations())
      .filter(({ playState, timeline }) => playState === "running" && timeline instanceof DocumentTimeline)
      .filter((animation) => !frozenAnimations?.has(animation));
    if (running.length === 0) break;
    any = true;
    running.forEach(bringToRest);
    if (running.every((animation) => animation instanceof CSSTransition)) forgetScenesInMotion();
    else forgetScenes();
  }
  return any;
}

/** Unlike animations, these can be ended on a page that someone is driving. */
export function finishTransitions() {
  for (let round = 0; round < 5; round++) {
    const running = [...animatedRoots]
      .flatMap((root) => root.getAnimations())
      .filter((one) => one instanceof CSSTransition && one.playState === "running" && one.playbackRate !== 0)
      .filter((one) => Number(one.effect?.getComputedTiming().endTime) <= LONGEST_ENTRANCE_MS || !frozenAnimations);
    if (running.length === 0) break;
    for (const transition of running) transition.finish();
    forgetScenesInMotion();
  }
}

addEventListener("pageglass:hurrying", finishTransitions);

/** @type {Set<() => boolean>} Each is called as the page seems to be at rest, and tells whether it changed it. */
export const atRest = new Set();

/** From when on the page's time is not a visitor's, so that nothing is timed. */
export let hurriedFrom = Infinity;

/**
 * Has the page's next timer run now.
 * @returns {Promise<boolean>} Whether there was one.
 */
export async function hurryTimer() {
  if (!askPage("hurry")) return false;
  hurriedFrom = Math.min(hurriedFrom, performance.now());
  await nextTimerTask();
  return true;
}

/** A page that takes more of them to come to rest is waiting for time to pass. */
const MOST_QUICK_FRAMES = 6;
/** A script that changes the page in so many frames in a row is animating it. */
const FRAMES_OF_A_MOTION = 3;
/** Whether the page was last at rest with a loop of frames or timers going. */
let keepsTicking = false;
/** Set once a page has kept changing to the deadline, so that it is not waited for again. */
let neverRests = false;
/**
 * The same for fonts and images that never arrive, which are still named each time.
 * @type {Set<string>}
 */
const givenUpOn = new Set();

/** @returns {string[]} What is still under way. */
export function unfinished() {
  const isLoading = (/** @type {HTMLImageElement} */ image) => !image.complete && image.loading !== "lazy";
  return [
    document.fonts.status === "loading" ? "fonts" : "",
    [...document.images].some(isLoading) ? "images" : "",
    askPage("timers") ? "timers" : "",
  ].filter(Boolean);
}

/**
 * Waits until a frame goes by with no change to the DOM or the page's size, and nothing is due.
 * @param {{ deadline_ms: number, finish: boolean }} options
 * @returns {Promise<string[]>} What had not come to rest by the deadline.
 */
export async function settle({ deadline_ms: deadline, finish }) {
  const end = performance.now() + deadline;
  const state = () => `${mutations()} ${pageScroller()?.scrollHeight} ${pageScroller()?.scrollWidth}`;
  let moving = 0;
  // A load keeps a visitor's time.
  for (let quick = finish && hasQuickFrames() && !keepsTicking ? MOST_QUICK_FRAMES : 0; ; quick--) {
    const before = state();
    await (quick > 0 ? quickFrame() : nextFrame());
    const animated = finish && finishAnimations();
    const [pending, isTicking] = [unfinished(), askPage("ticking")];
    // What a script moves by the clock may not show from one quick frame to the next.
    const hasChanged = !neverRests && (animated || state() !== before);
    if (hasChanged || (!neverRests && quick > 0 && isTicking)) pending.push("layout");
    moving = hasChanged && isTicking ? moving + 1 : 0;
    // Such an animation is ended as those of the sheets are.
    if (moving >= FRAMES_OF_A_MOTION && quick > 0 && askPage("rush")) quick++;
    keepsTicking = isTicking && finish;
    for (const what of givenUpOn) if (!pending.includes(what)) givenUpOn.delete(what);
    const [isStill, isLate] = [pending.every((what) => givenUpOn.has(what)), performance.now() >= end];
    const isChanged = (isStill || isLate) && [...atRest].map((call) => call()).includes(true);
    if (isStill && (!isChanged || isLate)) return pending;
    if (isLate) {
      neverRests ||= pending.includes("layout");
      for (const what of pending) if (what === "fonts" || what === "images") givenUpOn.add(what);
      return pending;
    }
  }
}
