// Scrolls past everything that waits to be seen, and then back.

import { encloses, hasRoom, viewportArea } from "../core/area.js";
import { pageScroller } from "../core/clip.js";
import { foldedPanes, scrollToPaneStart } from "../core/panes.js";
import { beginPass, beginSweepPass, boxOf, mutations, scene } from "../core/scene.js";
import { bringIntoView, restoreScroll, scrollAside } from "../core/scroll.js";
import { hides } from "../core/style.js";
import { addAnimatedRoots } from "./still.js";
import { askPage, nextTimerTask, quickFrame } from "./turns.js";

const LAZY = "img[loading=lazy],iframe[loading=lazy],[data-src],[data-srcset],[data-lazy],[data-bg],[data-aos]";
/** Scroll handlers do not say what they wait for. After this many screens without effect, skip to the end. */
const IDLE_SCREENS = 2;

/** @type {WeakSet<Element>} */
let scrolledPast = new WeakSet();
/** @type {WeakMap<Element, number>} */
let scrolledToHeight = new WeakMap();

export function forgetScrolling() {
  [scrolledPast, scrolledToHeight] = [new WeakSet(), new WeakMap()];
}

/** @returns {Element[]} The elements that the page's IntersectionObservers watch. */
function watchedElements() {
  /** @type {Element[]} */
  const watched = [];
  const note = (/** @type {Event} */ event) => {
    const [target] = event.composedPath();
    if (target instanceof Element) watched.push(target);
  };
  window.addEventListener("pageglass:watched", note, true);
  askPage("observers");
  window.removeEventListener("pageglass:watched", note, true);
  return watched;
}

/**
 * @param {{ deadline_ms: number, whole_page: boolean }} options
 * @returns {Promise<{ scrolled: boolean, finished: boolean, has_frames: boolean }>}
 */
export async function revealLazyContent({ deadline_ms: deadline, whole_page: wholePage }) {
  const end = performance.now() + deadline;
  beginPass();
  addAnimatedRoots(scene().roots);
  const declared = scene().roots.flatMap((root) => [...root.querySelectorAll(LAZY)]);
  const isLoaded = (/** @type {Element} */ element) =>
    element instanceof HTMLImageElement && element.loading === "lazy" && element.complete;
  const waiting = [...new Set([...declared.filter((element) => !isLoaded(element)), ...watchedElements()])]
    .flatMap((element) => (scrolledPast.has(element) ? [] : (boxOf(element) ?? [])))
    .sort((one, other) => one.index - other.index);
  const hasFrames = scene().roots.some((root) => root.querySelector("iframe,frame"));
  const scrollers = foldedPanes().map(({ element }) => element);
  if (!hides(scene().pageOverflow.y)) scrollers.push(pageScroller());
  let [scrolled, finished] = [false, true];
  for (const { element, plane } of waiting) {
    const rect = element.getBoundingClientRect();
    const isInView = hasRoom(rect) && encloses(viewportArea(), rect) && typeof plane === "string";
    finished = isInView || performance.now() < end;
    if (!finished) break;
    scrolledPast.add(element);
    if (isInView) continue;
    bringIntoView(plane, () => element.getBoundingClientRect(), 0.3);
    scrolled = true;
    await quickFrame();
    // Observers hear of an intersection in a task after the frame.
    await nextTimerTask();
  }
  for (const scroller of wholePage ? scrollers : []) scrolled = (await scrollThrough(scroller, end)) || scrolled;
  restoreScroll();
  return { scrolled, finished, has_frames: hasFrames };
}

/** @type {(scroller: Element, end: number) => Promise<boolean>} */
async function scrollThrough(scroller, end) {
  const screen = scroller === pageScroller() ? innerHeight : scroller.clientHeight;
  const [from, bottom] = [scrolledToHeight.get(scroller) ?? 0, scroller.scrollHeight - screen];
  if (bottom <= from) return false;
  let idle = 0;
  for (let top = from; top < bottom; ) {
    top = idle < IDLE_SCREENS && performance.now() < end ? Math.min(bottom, top + screen) : bottom;
    const before = mutations();
    scrollAside(scroller, scroller.scrollLeft, top);
    await quickFrame();
    idle = mutations() === before ? idle + 1 : 0;
  }
  scrolledToHeight.set(scroller, bottom);
  return true;
}

/** @type {(top: number) => number | null} Where it got to, unless a visitor scrolls something else or nothing. */
export function scrollPageTo(top) {
  beginSweepPass();
  if (foldedPanes().length > 0 || hides(scene().pageOverflow.y)) return null;
  scrollAside(pageScroller(), 0, top);
  return scrollY;
}

export function scrollToStart() {
  window.scrollTo({ left: 0, top: 0, behavior: "instant" });
  beginSweepPass();
  for (const { element } of foldedPanes()) scrollToPaneStart(element);
}
