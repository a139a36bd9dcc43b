// The largest paint and the layout shifts of the page's own load.

import { rounded } from "../core/area.js";
import { describe } from "../core/describe.js";
import { scene } from "../core/scene.js";
import { isOutOfFlow, px } from "../core/style.js";
import { unhurriedEntriesOf } from "./timeline.js";

/** @import { Box } from "../core/box.js" */

/** @typedef {{ node: Node | null, previousRect: DOMRectReadOnly, currentRect: DOMRectReadOnly }} ShiftSource */
/** @typedef {PerformanceEntry & { value: number, sources: ShiftSource[] }} ShiftEntry */
/** @typedef {PerformanceEntry & { element: Element | null, url: string }} PaintEntry */

/** How long before a shift a change can be its cause. */
const CAUSE_WINDOW_MS = 250;

export function vitals() {
  const supported = PerformanceObserver.supportedEntryTypes;
  if (!supported.includes("layout-shift") || !supported.includes("largest-contentful-paint")) return null;
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const largest = /** @type {PaintEntry | undefined} */ (unhurriedEntriesOf("largest-contentful-paint").at(-1));
  const [image] = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(largest?.url ?? ""));
  // Setting the viewport counts as input to the browser, but nobody has touched this page: every shift counts.
  const shifts = /** @type {ShiftEntry[]} */ (unhurriedEntriesOf("layout-shift"));
  return {
    ttfb_ms: rounded(navigation?.responseStart ?? 0),
    fcp_ms: performance.getEntriesByName("first-contentful-paint")[0]?.startTime,
    interactive_ms: navigation?.domInteractive || null,
    largest_paint: largest && {
      at_ms: rounded(largest.startTime),
      element: largest.element && describe(largest.element),
      url: largest.url && !largest.url.startsWith("data:") ? largest.url : null,
      fetch_ms: image && [rounded(image.requestStart || image.startTime), rounded(image.responseEnd)],
    },
    shifts: shifts.map(describeShift),
  };
}

/** @param {ShiftEntry} entry */
function describeShift({ startTime, value, sources }) {
  const moves = sources.flatMap(({ node, previousRect, currentRect }) => {
    const element = node instanceof Element ? node : node?.parentElement;
    const box = element && scene().byElement.get(element);
    // A box that left the viewport has an empty rectangle, and no distance to go by.
    const distance = currentRect.height > 0 ? currentRect.top - previousRect.top : 0;
    return box ? [{ box, distance, from: previousRect.top }] : [];
  });
  const [highest] = moves.sort((one, other) => one.from - other.from);
  const pusher = highest && pusherOf(highest.box, highest.distance, startTime);
  return {
    at_ms: rounded(startTime),
    score: value,
    moved: highest && describe(highest.box.element),
    distance: rounded(highest?.distance ?? 0),
    pusher: pusher && describe(pusher.element),
  };
}

/**
 * Of what changed just before the shift, the box above the moved one whose height best explains the distance.
 * @type {(moved: Box, distance: number, at: number) => Box | undefined}
 */
function pusherOf(moved, distance, at) {
  const recent = (globalThis.pageglassChanges ?? []).filter(
    ({ time }) => time <= at + 20 && time >= at - CAUSE_WINDOW_MS,
  );
  // An image takes its size from its first bytes, long before its load event.
  const unsized = [...document.images].filter((image) => {
    const [fetched] = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByName(image.currentSrc));
    return (
      !image.hasAttribute("height") && fetched && fetched.startTime <= at && fetched.responseEnd >= at - CAUSE_WINDOW_MS
    );
  });
  const suspects = [...recent.flatMap(({ element }) => element.deref() ?? []), ...unsized]
    .flatMap((element) => scene().byElement.get(element) ?? [])
    .filter((box) => box.last < moved.index && !isOutOfFlow(box.style) && box.rect.top < moved.rect.top);
  const misfit = (/** @type {Box} */ { rect, computed }) =>
    Math.abs(rect.bottom - rect.top + px(computed.marginTop) + px(computed.marginBottom) - Math.abs(distance));
  return suspects.sort((one, other) => misfit(one) - misfit(other) || one.index - other.index)[0];
}
