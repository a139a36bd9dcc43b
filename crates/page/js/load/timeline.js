// The page's long tasks and slow inputs. Our own scripts run in another world, and have no part in either.

import { rounded } from "../core/area.js";
import { describe } from "../core/describe.js";
import { tidy } from "../core/tree.js";
import { hurriedFrom } from "./still.js";

/**
 * @typedef {PerformanceEntry & { invoker: string, sourceURL: string, sourceFunctionName: string, sourceCharPosition: number, pauseDuration: number }} ScriptEntry
 * @typedef {PerformanceEventTiming & { interactionId: number }} InputEntry
 */

const LONG_TASK_MS = 50;

/** @type {[number, number][]} When our own calls held the page up. */
const ownWork = [];

/** @param {number} start */
export function noteOwnWork(start) {
  if (performance.now() - start > 8) ownWork.push([start, performance.now()]);
  ownWork.splice(0, ownWork.length - 500);
}

/** @type {(start: number, duration: number) => number} */
export const withoutOwnWork = (start, duration) =>
  ownWork.reduce(
    (left, [from, to]) => left - Math.max(0, Math.min(to, start + duration) - Math.max(from, start)),
    duration,
  );

/** @type {(type: string) => PerformanceEntry[]} */
export function entriesOf(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** @type {(type: string) => PerformanceEntry[]} */
export const unhurriedEntriesOf = (type) => entriesOf(type).filter(({ startTime }) => startTime < hurriedFrom);

export function longTasks() {
  if (!PerformanceObserver.supportedEntryTypes.includes("long-animation-frame")) return null;
  const frames = /** @type {(PerformanceEntry & { scripts: ScriptEntry[] })[]} */ (entriesOf("long-animation-frame"));
  return frames
    .flatMap(({ scripts }) => scripts)
    .map((script) => ({
      at_ms: rounded(script.startTime),
      // A dialog or a synchronous request is waiting, not work.
      duration_ms: rounded(script.duration - script.pauseDuration),
      invoker: tidy(script.invoker, 100),
      function: tidy(script.sourceFunctionName, 60),
      url: script.sourceURL.toWellFormed(),
      offset: script.sourceCharPosition >= 0 ? script.sourceCharPosition : null,
    }))
    .filter(({ duration_ms, url }) => duration_ms >= LONG_TASK_MS && url.startsWith("http"));
}

export function slowInputs() {
  const entries = /** @type {InputEntry[]} */ (entriesOf("event")).filter(({ interactionId }) => interactionId > 0);
  const handling = (/** @type {InputEntry} */ entry) => entry.processingEnd - entry.processingStart;
  return [...Map.groupBy(entries, ({ interactionId }) => interactionId).values()].map((events) => {
    const [slowest] = events.sort((one, other) => handling(other) - handling(one));
    return {
      event: slowest.name,
      element: slowest.target instanceof Element ? describe(slowest.target) : null,
      duration_ms: rounded(Math.max(...events.map(({ startTime, duration }) => withoutOwnWork(startTime, duration)))),
      handlers_ms: rounded(events.reduce((sum, entry) => sum + handling(entry), 0)),
    };
  });
}
