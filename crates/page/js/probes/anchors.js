// The targets of links within the page that come to rest behind a bar.

import { heightOf, rounded, widthOf } from "../core/area.js";
import { barsOf, floatingBoxes, portOf, scrollerOf, whileScrolled } from "../core/bars.js";
import { isSeen } from "../core/clip.js";
import { describeInScene, shapeOf } from "../core/describe.js";
import { floatingLayerOf, isBehindModal } from "../core/layering.js";
import { isReadable, isRunSeen, liveInk } from "../core/lines.js";
import { perScene, perTree } from "../core/memo.js";
import { boxOf, scene } from "../core/scene.js";
import { hasBackground, px } from "../core/style.js";
import { stackAt } from "../core/tree.js";
import { animate, matches } from "../core/unshadowed.js";
import { indexedRules, isSelected, mayHold, ownerSelector } from "../styles/matching.js";

/** @import { Anchor } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Scroller } from "../core/bars.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

const MAX_TARGETS = 10;
const MAX_OF_A_SHAPE = 2;
const MAX_TEXTS_PASSED = 30;
/** Where in the first line the browser is asked what is in front. */
const TESTED_SHARE = 0.25;
/** A bar this near below another is stacked on it. */
const MAX_BAR_GAP_PX = 2;

/** These show a panel, and scroll nowhere. */
const SWITCH =
  "[role=tab],[role=button],[aria-controls],[aria-expanded],[data-toggle],[data-bs-toggle],[data-slide],[data-bs-slide]";

/** @type {(link: HTMLAnchorElement) => string} */
export function fragmentOf(link) {
  const isHere = link.href.split("#")[0] === document.URL.split("#")[0];
  try {
    return isHere ? decodeURIComponent(link.hash.slice(1)) : "";
  } catch {
    return "";
  }
}

/** @type {(page: Document) => Map<Element, HTMLAnchorElement>} The first link to each target. */
export const linksByTarget = perTree((page) => {
  const links = new Map();
  for (const link of page.querySelectorAll("a[href*='#']")) {
    const fragment = link instanceof HTMLAnchorElement && !matches(link, SWITCH) && fragmentOf(link);
    const target = fragment && (page.getElementById(fragment) ?? page.getElementsByName(fragment)[0]);
    if (target && !links.has(target)) links.set(target, link);
  }
  return links;
});

/** @type {(built: Scene) => Box[]} */
const sampledTargets = perScene((built) => {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const targets = [];
  for (const element of linksByTarget(document).keys()) {
    const box = built.byElement.get(element);
    if (!box?.style.visible || targets.length >= MAX_TARGETS) continue;
    const shape = shapeOf(element);
    counts.set(shape, (counts.get(shape) ?? 0) + 1);
    if ((counts.get(shape) ?? 0) <= MAX_OF_A_SHAPE) targets.push(box);
  }
  return targets;
});

/** @type {(target: Box) => Run | undefined} The first words in it, or after it if it is empty. */
export const firstRunOf = perScene((target) => {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  walker.currentNode = target.element;
  for (let passed = 0; passed < MAX_TEXTS_PASSED && walker.nextNode(); passed++) {
    const node = /** @type {Text} */ (walker.currentNode);
    const owner = boxOf(node.parentElement);
    const run = owner?.block.runs.find((one) => one.node === node);
    if (run && floatingLayerOf(run.owner) === floatingLayerOf(target) && isReadable(run) && isRunSeen(run)) return run;
  }
});

const targetRules = perScene((/** @type {Scene} */ _) =>
  indexedRules().filter(({ selector, conditions }) => selector.includes(":target") && conditions.every(mayHold)),
);

/** @type {(target: Box) => { margin: number, moves: boolean }} As it is styled once a link has led to it. */
const styleAsTarget = perScene(({ element, computed }) => {
  const styles = targetRules(scene())
    .filter(({ selector, root }) => isSelected(element, ownerSelector(selector.replaceAll(":target", ":is(*)")), root))
    .map(({ style }) => style);
  const margins = styles.flatMap((style) => [style.scrollMarginTop, style.scrollMarginBlockStart, style.scrollMargin]);
  // Not every engine animates a scroll margin, so another length is made to work its value out.
  const outlineOffset = margins.findLast((value) => value && CSS.supports("outline-offset", value));
  const override = outlineOffset && animate(element, [{ outlineOffset }, { outlineOffset }], { fill: "both" });
  const margin = px(override ? computed.outlineOffset : computed.scrollMarginTop);
  if (override) override.cancel();
  const moves = styles.some((style) =>
    [...style].some((name) => /^(height|top|(padding|margin)-(top|block))/.test(name)),
  );
  return { margin, moves };
});

/** @type {(scroller: Scroller) => number} */
function scrollPaddingOf(scroller) {
  const { scrollPaddingTop: value } = getComputedStyle(
    scroller.plane === "page" ? document.documentElement : scroller.element,
  );
  return value.endsWith("%") ? (px(value) / 100) * heightOf(portOf(scroller)) : px(value);
}

/** @type {(bar: Box) => boolean} */
const hidesWhatIsBehind = perScene((box) => hasBackground(box.style) || box.computed.backdropFilter !== "none");

/**
 * The bar in front of the run's first line, at the present scroll position.
 * @type {(run: Run, bars: Box[], port: Area) => { bar: Box, bottom: number, ink: Area } | undefined}
 */
export function coverOf(run, bars, port) {
  const [ink] = liveInk(run);
  if (!ink || ink.top < port.top - heightOf(ink)) return;
  const [x, y] = [ink.left + Math.min(widthOf(ink) / 2, heightOf(ink)), ink.top + heightOf(ink) * TESTED_SHARE];
  const stack = stackAt(x, Math.max(y, port.top + 1)).flatMap((element) => boxOf(element) ?? []);
  const ownAt = stack.findIndex((box) => run.owner.block.holds(box));
  const inFront = stack.slice(0, ownAt < 0 ? undefined : ownAt).filter((box) => !box.holds(run.owner));
  const bar = bars.find((bar) => inFront.some((box) => bar.holds(box) && box.shown && hidesWhatIsBehind(box)));
  if (!bar) return;
  const places = bars.map(({ element }) => element.getBoundingClientRect()).sort((one, other) => one.top - other.top);
  const bottom = places
    .filter(({ left, right }) => left <= x && x <= right)
    .reduce(
      (lowest, { top, bottom }) => (top <= lowest + MAX_BAR_GAP_PX ? Math.max(lowest, bottom) : lowest),
      bar.element.getBoundingClientRect().bottom,
    );
  return { bar, bottom, ink };
}

/** @type {(target: Box) => Anchor[]} */
function anchorOf(target) {
  const scroller = scrollerOf(target.plane);
  const bars = scroller ? barsOf(scroller).filter((bar) => !bar.holds(target)) : [];
  const run = bars.length > 0 && !isBehindModal(target) && firstRunOf(target);
  if (!scroller || !run || !isSeen(run.owner)) return [];
  const [port, { margin, moves }, [ink]] = [portOf(scroller), styleAsTarget(target), liveInk(run)];
  const distance = target.rect.top - margin - scrollPaddingOf(scroller) - port.top;
  const reach = (/** @type {Box} */ { computed, rect }) =>
    computed.top === "auto" ? 0 : px(computed.top) + heightOf(rect);
  const mayBeCovered =
    ink && bars.some((bar) => reach(bar) < heightOf(port) / 2 && ink.top - distance - port.top < reach(bar));
  // What lies behind a bar with nothing scrolled is another rule's.
  if (!mayBeCovered || scroller.element.scrollTop + distance <= 0) return [];
  const cover = whileScrolled(scroller, distance, (now) => {
    const found = coverOf(run, bars, now);
    return found && { ...found, top: now.top };
  });
  const link = linksByTarget(document).get(target.element);
  if (!cover || !link) return [];
  return [
    {
      element: describeInScene(target.element),
      fragment: fragmentOf(link).toWellFormed(),
      bar: describeInScene(cover.bar.element),
      scroller: describeInScene(scroller.plane === "page" ? document.documentElement : scroller.element),
      bar_bottom: rounded(cover.bottom - cover.top),
      depth: rounded(cover.bottom - cover.ink.top),
      text_height: rounded(heightOf(cover.ink)),
      moves_as_target: moves,
    },
  ];
}

/** @returns {Anchor[]} */
export const anchors = () =>
  window === window.top && floatingBoxes(scene()).length > 0 ? sampledTargets(scene()).flatMap(anchorOf) : [];
