// Bars with no background, whose words meet those that scroll past behind them.

import { centreOf, hasRoom, heightOf, intersect, rounded, widthOf } from "../core/area.js";
import { barsOf, floatingBoxes, portOf, scrollerOf, stuckTopOf, whileScrolled } from "../core/bars.js";
import { describeInScene } from "../core/describe.js";
import { boxesIn, floatingLayerOf, isPicture } from "../core/layering.js";
import { isReadable, linesOf, linesOfRun, liveInk } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { boxOf, scene } from "../core/scene.js";
import { texts } from "../core/space.js";
import { hasBackground } from "../core/style.js";
import { stackAt } from "../core/tree.js";

/** @import { ClearBar } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Scroller } from "../core/bars.js" */
/** @import { Box, Run } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

const MAX_BARS = 6;
const MAX_RUNS = 4;
const MAX_BLOCKS_TRIED = 6;
const MIN_SHARED_PX = 12;

/** @type {(box: Box) => boolean} */
const backs = perScene(
  (box) =>
    hasBackground(box.style) ||
    isPicture(box) ||
    box.computed.backdropFilter !== "none" ||
    box.computed.mixBlendMode !== "normal" ||
    pseudosOf(box).some(({ painted }) => painted),
);

/** @type {(bar: Box) => Run[]} */
const bareRunsOf = perScene((bar) => {
  if (backs(bar)) return [];
  const isBare = (/** @type {Run} */ run) =>
    floatingLayerOf(run.owner) === bar && isReadable(run) && !run.owner.lineage(bar).some(backs);
  return boxesIn(bar)
    .flatMap((box) => box.runs.filter(isBare))
    .slice(0, MAX_RUNS);
});

/** @type {(built: Scene) => Box[]} */
const bareBars = perScene((built) => floatingBoxes(built).filter((box) => bareRunsOf(box).length > 0));

/** @type {(one: Area, other: Area) => number} */
const sharedWidth = (one, other) => widthOf(intersect(one, other));

/**
 * Whether the two lines are in one place now, with nothing between them.
 * @type {(own: Run, other: Run, bar: Box, port: Area) => boolean}
 */
function meet(own, other, bar, port) {
  const [ink] = liveInk(own);
  const shared = liveInk(other)
    .map((line) => ink && intersect(intersect(ink, line), port))
    .find((area) => area && hasRoom(area));
  const stack = shared ? stackAt(...centreOf(shared)).flatMap((element) => boxOf(element) ?? []) : [];
  const at = stack.findIndex((box) => other.owner.block.holds(box));
  return at > 0 && bar.holds(stack[0]) && !stack.slice(0, at).some((box) => box.shown && backs(box));
}

/** @type {(bar: Box, scroller: Scroller) => ClearBar[]} */
function clashOf(bar, scroller) {
  const port = portOf(scroller);
  const drop = stuckTopOf(bar, scroller) - bar.rect.top;
  for (const run of Number.isFinite(drop) ? bareRunsOf(bar) : []) {
    const ink = linesOfRun(run)[0]?.ink;
    if (!ink) continue;
    const below = { ...ink, top: bar.rect.bottom, bottom: bar.rect.bottom + heightOf(port) * 2 };
    const blocks = texts()
      .at(scroller.plane, below)
      .filter(({ box }) => floatingLayerOf(box)?.holds(bar) ?? true);
    const line = blocks
      .slice(0, MAX_BLOCKS_TRIED)
      .flatMap(({ box }) => linesOf(box))
      .find((line) => line.ink.top > below.top && sharedWidth(line.ink, ink) >= MIN_SHARED_PX && isReadable(line.run));
    if (!line) continue;
    const distance = centreOf(line.ink)[1] - centreOf(ink)[1] - drop;
    if (!whileScrolled(scroller, distance, (now) => meet(run, line.run, bar, now))) continue;
    const text = describeInScene(line.run.owner.element);
    return [{ bar: describeInScene(bar.element), text, width: rounded(sharedWidth(line.ink, ink)) }];
  }
  return [];
}

/** @returns {ClearBar[]} */
export function clearBars() {
  const withScroller = bareBars(scene()).flatMap((bar) => {
    const scroller = scrollerOf(bar.pin === bar ? "page" : bar.plane);
    return scroller && barsOf(scroller).includes(bar) ? [{ bar, scroller }] : [];
  });
  return withScroller.slice(0, MAX_BARS).flatMap(({ bar, scroller }) => clashOf(bar, scroller));
}
