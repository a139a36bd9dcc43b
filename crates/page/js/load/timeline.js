// The page's performance entries and long tasks. Our own scripts run in another world, and have no part in them.

import { rounded } from "../core/area.js";
import { tidy } from "../core/tree.js";
import { hurriedFrom } from "./still.js";

/**
 * @typedef {PerformanceEntry & { invoker: string, sourceURL: string, sourceFunctionName: string, sourceCharPosition: number, pauseDuration: number }} ScriptEntry
 */

const LONG_TASK_MS = 50;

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
