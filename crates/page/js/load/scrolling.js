// Scrolls as a visitor does, with time for the page to answer. It leaves the page fit for nothing else.

import { heightOf } from "../core/area.js";
import { barsOf, floatingBoxes, portOf, scrollerOf } from "../core/bars.js";
import { beginPass, boxOf, scene } from "../core/scene.js";
import { animate } from "../core/unshadowed.js";
import { coverOf, firstRunOf, fragmentOf, linksByTarget } from "../probes/anchors.js";
import { indexedRules } from "../styles/matching.js";
import { finishAnimations } from "./still.js";
import { nextFrame } from "./turns.js";

const REST_MS = 250;
const REST_DEADLINE_MS = 4000;
/** A bar that hides on the way down comes back on the way up. */
const SHARES_OF_THE_PORT = [1.2, 0.9];

/** @returns {boolean} */
export const mayAnswerScrolling = () =>
  document.querySelector("script:not([type*=json]),[onclick],[onscroll]") !== null ||
  indexedRules().some(
    ({ style, conditions }) =>
      /scroll|view|--/.test(style.getPropertyValue("animation-timeline")) ||
      conditions.some((condition) => condition.includes("scroll-state")),
  );

/** @type {(element: Element) => Promise<void>} */
async function comeToRest(element) {
  const end = performance.now() + REST_DEADLINE_MS;
  for (let [top, since] = [Number.NaN, 0]; performance.now() < end; ) {
    const now = element.getBoundingClientRect().top;
    if (now !== top) [top, since] = [now, performance.now()];
    else if (performance.now() - since >= REST_MS) break;
    await nextFrame();
  }
  finishAnimations();
  beginPass();
}

/** Each page or pane that has something floating over it. */
export async function scrollAsVisitor() {
  beginPass();
  const planes = floatingBoxes(scene()).map((box) => (box.plane === "fixed" ? "page" : box.plane));
  const scrollers = [...new Set(planes.flatMap((plane) => scrollerOf(plane) ?? []))];
  const heights = scrollers.map((scroller) => heightOf(portOf(scroller)));
  for (const share of SHARES_OF_THE_PORT) {
    for (const [at, { element }] of scrollers.entries()) {
      const end = element.scrollHeight - element.clientHeight;
      element.scrollTo({ top: Math.min(heights[at], end / SHARES_OF_THE_PORT[0]) * share, behavior: "instant" });
    }
    await comeToRest(document.documentElement);
  }
}

/** @type {(link: HTMLElement, target: Element) => Promise<boolean>} */
async function landsBehindBar(link, target) {
  link.click();
  await comeToRest(target);
  const box = boxOf(target);
  const [scroller, run] = box ? [scrollerOf(box.plane), firstRunOf(box)] : [];
  return Boolean(scroller && run && coverOf(run, barsOf(scroller), portOf(scroller)));
}

/**
 * @param {string} fragment
 * @returns {Promise<"clear" | "hidden" | "hidden_by_script" | null>} The last if `scroll-padding` makes no difference.
 */
export async function followLinkTo(fragment) {
  beginPass();
  scene();
  const [target, link] = [...linksByTarget(document)].find(([, link]) => fragmentOf(link) === fragment) ?? [];
  const box = boxOf(target);
  const scroller = box && scrollerOf(box.plane);
  if (!target || !link || !scroller) return null;
  if (!(await landsBehindBar(link, target))) return "clear";
  const roomy = { scrollPaddingTop: "45%" };
  animate(scroller.plane === "page" ? document.documentElement : scroller.element, [roomy, roomy], { fill: "both" });
  scroller.element.scrollTo({ top: 0, behavior: "instant" });
  return (await landsBehindBar(link, target)) ? "hidden_by_script" : "hidden";
}
