// Clicks and key presses that took long to show.

import { rounded } from "../core/area.js";
import { describe } from "../core/describe.js";
import { withoutOwnWork } from "../core/own-work.js";
import { entriesOf } from "../load/timeline.js";

/** @typedef {PerformanceEventTiming & { interactionId: number }} InputEntry */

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
