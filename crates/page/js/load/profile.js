// A profile of the load and of the input since, from the web-vitals library, which Rust has put in our world.

import { selectorOf } from "../core/describe.js";
import { withoutOwnWork } from "../core/own-work.js";
import { beginPass } from "../core/scene.js";
import { nextFrame } from "./turns.js";

/** @typedef {{ name: string, value: number, attribution: Record<string, any> }} Vital */

const MOST_FRAMES_AWAITED = 40;

/** @type {Map<string, Vital> | null} */
let reportedVitals = null;

/** Returns the page's present time. */
export function watchVitals() {
  if (reportedVitals) return performance.now();
  const reported = new Map();
  reportedVitals = reported;
  /** @type {(node: Node | null) => string | undefined} */
  const generateTarget = (node) => {
    const element = node instanceof Element ? node : node?.parentElement;
    beginPass();
    return element ? selectorOf(element) : undefined;
  };
  for (const watch of ["onTTFB", "onFCP", "onLCP", "onCLS", "onINP"]) {
    const options = { reportAllChanges: true, durationThreshold: 16, generateTarget };
    webVitals[watch]((/** @type {Vital} */ vital) => reported.set(vital.name, vital), options);
  }
  return performance.now();
}

/** @type {(source: Record<string, any> | undefined, names: Record<string, string>) => object | undefined} */
const picked = (source, names) =>
  source &&
  Object.fromEntries(
    Object.entries(names)
      .filter(([, theirs]) => source[theirs] !== undefined)
      .map(([ours, theirs]) => [
        ours,
        typeof source[theirs] === "number" ? Math.round(source[theirs]) : source[theirs],
      ]),
  );

/** @param {number | null} since */
export async function profile(since) {
  // The library reports when the page is idle, after the frame that shows the last input.
  const isAwaited = () => Reflect.get(performance, "interactionCount") > 0 && !reportedVitals?.has("INP");
  for (let round = 0; round < 2 || (isAwaited() && round < MOST_FRAMES_AWAITED); round++) {
    await nextFrame();
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 1000 }));
  }
  const vital = (/** @type {string} */ name) => {
    const found = reportedVitals?.get(name);
    const at = found?.attribution.interactionTime ?? found?.attribution.largestShiftTime ?? -1;
    return since === null || at >= since ? found : undefined;
  };
  const [inp, cls] = [vital("INP"), vital("CLS")];
  const time = (/** @type {string} */ name) => {
    const value = vital(name)?.value;
    return value === undefined ? undefined : Math.round(value);
  };
  const blocking = /** @type {(PerformanceResourceTiming & { renderBlockingStatus?: string })[]} */ (
    performance.getEntriesByType("resource")
  ).filter(({ renderBlockingStatus }) => renderBlockingStatus === "blocking");
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return {
    vitals: {
      ttfb_ms: time("TTFB"),
      fcp_ms: time("FCP"),
      lcp_ms: time("LCP"),
      cls: cls && Math.round(cls.value * 1000) / 1000,
      inp_ms: inp && Math.round(withoutOwnWork(inp.attribution.interactionTime ?? 0, inp.value)),
    },
    lcp: picked(vital("LCP")?.attribution, {
      element: "target",
      url: "url",
      ttfb_ms: "timeToFirstByte",
      load_delay_ms: "resourceLoadDelay",
      load_duration_ms: "resourceLoadDuration",
      render_delay_ms: "elementRenderDelay",
    }),
    shift: cls?.value
      ? picked(cls.attribution, { element: "largestShiftTarget", at_ms: "largestShiftTime" })
      : undefined,
    inp: picked(inp?.attribution, {
      element: "interactionTarget",
      type: "interactionType",
      input_delay_ms: "inputDelay",
      processing_ms: "processingDuration",
      presentation_ms: "presentationDelay",
    }),
    document:
      since !== null
        ? undefined
        : navigation && {
            redirect_ms: Math.round(navigation.redirectEnd - navigation.redirectStart),
            server_ms: Math.round(navigation.responseStart - navigation.requestStart),
            download_ms: Math.round(navigation.responseEnd - navigation.responseStart),
            bytes: navigation.encodedBodySize,
            is_compressed: navigation.encodedBodySize < navigation.decodedBodySize,
          },
    render_blocking:
      since !== null
        ? undefined
        : blocking.map(({ name, duration }) => ({ url: name, duration_ms: Math.round(duration) })),
  };
}
