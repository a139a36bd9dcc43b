// Text and controls beyond an edge that does not scroll.

import { beyond, encloses, hasRoom, heightOf, intersect, isHorizontal, rounded, SIDES } from "../core/area.js";
import {
  contentClipper,
  isSeen,
  limitsFrom,
  pageScroller,
  reachable,
  reachableInside,
  unmasked,
} from "../core/clip.js";
import { describe, speakerFor } from "../core/describe.js";
import { boxesIn, isBehindModal } from "../core/layering.js";
import { hasWords, linesOf, textExtent } from "../core/lines.js";
import { perScene, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { intentOf } from "./intent.js";

/** @import { Area } from "../core/area.js" */
/** @import { Box, Scene } from "../core/scene.js" */
/** @import { Crossing } from "./intent.js" */

/** A list of truncated names would otherwise be described row by row at every width. */
const MAX_INTENDED = 5;
const MAX_CUTS = 200;
/** A field's own padding and border can go without any loss. */
const CONTROL_SLACK_PX = 4;

/** @type {(built: Scene) => Box[]} */
const wordlessControls = perScene((built) =>
  built.controls.filter((box) => box.shown && !box.style.inline && boxesIn(box).every(({ runs }) => runs.length === 0)),
);

export function cuts() {
  /** @type {Map<Box, Crossing[]>} */
  const byPlace = new Map();
  for (const crossing of allCrossings()) {
    appendTo(byPlace, isAtPageEdge(crossing) || !crossing.clipper ? carrierOf(crossing) : crossing.clipper, crossing);
  }
  const reports = [];
  let intended = 0;
  for (const crossings of byPlace.values()) {
    if (reports.length >= MAX_CUTS) break;
    const judged = crossings.slice(0, 60).map((crossing) => ({ ...crossing, intent: intentOf(crossing) }));
    const lost = judged.filter(({ intent }) => !intent);
    if (lost.length === 0 && intended++ >= MAX_INTENDED) continue;
    const first = lost.find(({ whole }) => !whole) ?? lost[0] ?? judged[0];
    const others = new Set(lost.map(({ content }) => content).filter((box) => box !== first.content));
    reports.push({
      content: describe(speakerFor(first.content.element)),
      clipper: describe((first.clipper ?? first.content.pin)?.element ?? document.documentElement),
      carrier: describe(carrierOf(first).element),
      others: [...others].slice(0, 6).map((box) => describe(speakerFor(box.element))),
      side: first.side,
      px: rounded(Math.max(first.px, ...lost.filter(({ side }) => side === first.side).map(({ px }) => px))),
      whole: first.whole,
      at_page_edge: isAtPageEdge(first),
      intent: first.intent,
    });
  }
  return reports;
}

/** @returns {Crossing[]} */
function allCrossings() {
  /** @type {Crossing[]} */
  const found = [];
  for (const block of scene().textBlocks) {
    const extent = textExtent(block);
    if (encloses(reachableInside(block, extent), extent) || isBehindModal(block)) continue;
    /** @type {Map<Box, Area[]>} */
    const inkByOwner = new Map();
    for (const { run, ink } of linesOf(block)) if (hasWords(run.node.data)) appendTo(inkByOwner, run.owner, ink);
    for (const [owner, areas] of inkByOwner) found.push(...crossingsOf(owner, contentClipper(block), areas, 1));
  }
  for (const control of wordlessControls(scene())) {
    if (encloses(reachable(control, control.rect), control.rect) || isBehindModal(control)) continue;
    found.push(...crossingsOf(control, control.clipper, [control.rect], CONTROL_SLACK_PX));
  }
  return found;
}

/**
 * Follows the areas outwards, and notes each edge that takes more than `slack` from them.
 * @type {(content: Box, clipper: Box | null, areas: Area[], slack: number) => Crossing[]}
 */
function crossingsOf(content, innermost, areas, slack) {
  const crossings = [];
  let left = areas.filter((area) => hasRoom(unmasked(content, area)));
  for (const { clipper, edges } of limitsFrom(innermost, content.pin !== null)) {
    if (left.length === 0) break;
    const kept = left.map((area) => intersect(area, edges)).filter(hasRoom);
    const losses = SIDES.map((side) => ({
      side,
      px: left.reduce((most, area) => Math.max(most, beyond(area, edges, side)), 0),
    }));
    const { side, px } = losses.reduce((one, other) => (other.px > one.px ? other : one));
    // A clipper that is out of sight itself is a closed panel, or screen-reader text.
    if (px > slack && (!clipper || isSeen(clipper))) {
      crossings.push({ content, clipper, edges, side, px, whole: kept.length === 0 });
    }
    left = kept;
  }
  return crossings;
}

/**
 * A wrapper around the whole page that hides overflow is the page's edge to anyone looking.
 * @type {(crossing: Crossing) => boolean}
 */
function isAtPageEdge({ clipper, edges, side }) {
  if (!isHorizontal(side)) return false;
  if (!clipper || clipper.element === document.body) return true;
  const spansViewport = edges.left <= 1 && edges.right >= innerWidth - 1;
  const wrapsPage = clipper.last - clipper.index >= scene().boxes.length * 0.7;
  return spansViewport && (wrapsPage || heightOf(clipper.rect) >= pageScroller().scrollHeight * 0.9);
}

/** @type {(crossing: Crossing) => Box} */
function carrierOf({ content, clipper, edges, side }) {
  const lineage = content
    .lineage(clipper)
    .filter(({ parent }) => parent && parent.element !== document.documentElement);
  const carrier = lineage.findLast((box) => beyond(box.rect, edges, side) > 1) ?? content;
  const row = carrier.parent?.block;
  const isItem = /flex|grid/.test(row?.style.display ?? "") || carrier.style.display.startsWith("inline");
  const isOneOfRow = row && row !== clipper && isItem && row.children.length > 2 && row.element !== document.body;
  return isOneOfRow && carrier.style.position !== "fixed" ? row : carrier;
}
