// Gives the page its turn: a frame or a task. Where we pace the browser's frames, one can be had at once.

import { detachFields, reattachFields } from "../core/clobbering.js";
import "./scriptless.js";

/** Frames that are off screen are not painted, and their callbacks would never come. */
const FRAME_TIMEOUT_MS = 120;
const FRAME_MS = 16;
/** A frame that begins before the browser has heard of our callback passes it by. */
const ASK_AGAIN_MS = 4;
/** A framework's scheduler may take a task to start rendering, and another for its effects. */
const TASKS_OF_A_RENDER = 3;

let lastFrameAt = 0;

/**
 * Asks `timers.js` or `viewport.js`, in the page's own world. It answers by cancelling the event.
 * @type {(question: string) => boolean}
 */
export const askPage = (question) => !window.dispatchEvent(new Event(`pageglass:${question}`, { cancelable: true }));

export const hasQuickFrames = () => globalThis.pageglassFrame !== undefined;

/** @type {() => Promise<void>} One as a display would give it. */
export const nextFrame = () => yieldToPage(frameEnd(false));

/** @type {() => Promise<void>} One for the page's listeners and observers, in which no time need pass. */
export const quickFrame = () => (hasQuickFrames() ? yieldToPage(frameEnd(true).then(renderTasks)) : nextFrame());

/** @type {() => Promise<void>} A quick one, unless a script may be moving something by the clock. */
export const frameOfMotion = () => (askPage("ticking") ? nextFrame() : quickFrame());

/** @type {() => Promise<void>} */
export const nextTimerTask = () => yieldToPage(new Promise((resolve) => setTimeout(resolve)));

/** @type {() => Promise<void>} */
export const nextRender = () => yieldToPage(renderTasks());

/** @type {(wait: Promise<unknown>) => Promise<void>} */
async function yieldToPage(wait) {
  reattachFields();
  await wait;
  detachFields();
}

/** @type {() => Promise<void>} */
const nextTask = () =>
  new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => resolve();
    channel.port2.postMessage(null);
  });

async function renderTasks() {
  for (let turn = 0; turn < TASKS_OF_A_RENDER; turn++) await nextTask();
}

/** @type {(isQuick: boolean) => Promise<void>} */
const frameEnd = (isQuick) =>
  new Promise((resolve) => {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let asking;
    const ask = () => {
      globalThis.pageglassFrame?.(isQuick ? "" : "drawn");
      asking = setTimeout(ask, ASK_AGAIN_MS);
    };
    const end = () => {
      for (const timer of [asking, timeout]) clearTimeout(timer);
      lastFrameAt = performance.now();
      // A task queued from here runs after the frame's observers have.
      resolve(nextTask());
    };
    const timeout = setTimeout(end, window === window.top ? FRAME_TIMEOUT_MS * 8 : FRAME_TIMEOUT_MS / 4);
    requestAnimationFrame(end);
    if (isQuick) ask();
    else if (hasQuickFrames()) asking = setTimeout(ask, lastFrameAt + FRAME_MS - performance.now());
  });
