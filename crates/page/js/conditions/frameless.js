// At a new width, most pages need only a layout. A frame would paint them too, for nobody.

import { pageScroller } from "../core/clip.js";
import { perTree } from "../core/memo.js";
import { mutations } from "../core/scene.js";
import { animatedRoots, atRest, settle, unfinished } from "../load/still.js";
import { askPage, nextRender } from "../load/turns.js";

/** The browser sizes these, or chooses their file, in a frame. */
const FRAME_BOUND = "iframe,frame,object,embed,[srcset],source[media]";

let answersResizes = false;

/** @type {(root: Document | ShadowRoot) => { isBound: boolean, lazy: HTMLImageElement[] }} */
const contentOf = perTree((root) => ({
  isBound: root.querySelector(FRAME_BOUND) !== null,
  lazy: [...root.querySelectorAll("img")].filter(({ loading }) => loading === "lazy"),
}));

/** @type {(root: Document | ShadowRoot) => boolean} */
function needsFrame(root) {
  const { isBound, lazy } = contentOf(root);
  return (
    isBound ||
    lazy.some(({ complete }) => !complete) ||
    root.getAnimations().some(({ playState }) => playState === "running")
  );
}

/** Its resize listeners are called by us. If they do anything, the page gets frames from then on. */
async function restsWithoutFrame() {
  const before = mutations();
  // Only a page whose resizes are followed has something to do at rest.
  if (answersResizes || atRest.size === 0 || askPage("observes") || askPage("ticking")) return false;
  if ([...animatedRoots].some(needsFrame)) return false;
  askPage("resize");
  // The layout asks for the fonts that are new at this width.
  void pageScroller().scrollHeight;
  await nextRender();
  answersResizes = mutations() !== before || askPage("ticking") || askPage("timers");
  return !answersResizes && unfinished().length === 0 && ![...atRest].map((call) => call()).includes(true);
}

/** @type {typeof settle} */
export const settleResized = async (options) => ((await restsWithoutFrame()) ? [] : settle(options));
