// What is sliding or fading, and will soon have stopped.

import { flatContains } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { nextFrame } from "../load/turns.js";

const LONGEST_MOTION_MS = 1000;
const LONGEST_VIEW_TRANSITION_MS = 5000;

/** @type {(element: Element) => Promise<void>} */
export async function endOfMotion(element) {
  const start = performance.now();
  // Its pictures take every press until a frame after they have come to rest.
  const isInTransition = () => matches(document.documentElement, ":is(:active-view-transition)");
  while (isInTransition() && performance.now() < start + LONGEST_VIEW_TRANSITION_MS) await nextFrame();
  const end = performance.now() + LONGEST_MOTION_MS;
  const isMoving = () =>
    movingAnimations().some(({ effect }) => {
      const moved = effect instanceof KeyframeEffect && effect.target;
      return moved && flatContains(moved, element);
    });
  while (isMoving() && performance.now() < end) await nextFrame();
}

/** Those that will end, and that do more than tint. */
export const movingAnimations = () =>
  document.getAnimations().filter(({ playState, effect, timeline }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || !(timeline instanceof DocumentTimeline)) {
      return false;
    }
    const { endTime, localTime } = effect.getComputedTiming();
    const moves = (/** @type {string} */ name) =>
      !/^(offset|computedOffset|easing|composite)$|color|shadow|background|outline|filter|fill|stroke/i.test(name);
    const isBrief = Number(endTime) - Number(localTime) <= LONGEST_MOTION_MS;
    return isBrief && effect.getKeyframes().some((frame) => Object.keys(frame).some(moves));
  });
