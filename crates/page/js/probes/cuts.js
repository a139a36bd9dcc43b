// Text and controls beyond an edge that does not scroll. Whether that is a loss, the rules decide.

import { beyond, encloses, hasRoom, intersect, SIDES } from "../core/area.js";
import { contentClipper, isSeen, limitsFrom, reachable, reachableInside, unmasked } from "../core/clip.js";
import { describingCandidates, shapeOf } from "../core/describe.js";
import { boxesIn, isBehindModal, isPicture } from "../core/layering.js";
import { hasWords, isReadable, linesOf, textExtent } from "../core/lines.js";
import { lookUp, perScene } from "../core/memo.js";
import { scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { isOutOfFlow } from "../core/style.js";
import { matches } from "../core/unshadowed.js";
import { carrierOf, crossingOf, truncationOf } from "./crossings.js";
import { edgeOf, isAtPageEdge } from "./edges.js";

/** @import { ContentKind, Cut, Edge, ProbeSettings } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */
/** @import { Overrun } from "./crossings.js" */

const MAX_CROSSINGS_PER_CUT = 60;
/** A list of truncated names would otherwise be described row by row at every width. */
const MAX_TRUNCATED = 5;
/** Of one component, cut in one way. */
const MAX_LOOKALIKES = 200;
const ROUNDING_PX = 1;

/**
 * A chart or an embedded page. One that is out of the flow is a backdrop. A canvas that a script sizes may hold a
 * width measured in the middle of a resize, which no visitor at this width would get.
 * @type {(box: Box) => boolean}
 */
const isEmbed = (box) =>
  matches(box.element, "iframe,canvas:not([style*=width])") &&
  !box.lineage(box.clipper).some(({ style }) => isOutOfFlow(style));

/** @type {(box: Box) => ContentKind} */
const wordlessKind = (box) =>
  isEmbed(box) ? "embed" : /^(input|select|textarea)$/.test(box.element.localName) ? "field" : "wordless_control";

/**
 * What can be lost although it has no text to measure.
 * @type {(built: Scene) => Box[]}
 */
const wordlessContent = perScene((built) =>
  built.boxes
    .filter((box) => box.shown && (box.control === box || (isPicture(box) && isEmbed(box))))
    .filter((box) =>
      box.style.inline
        ? !hasWords(box.element.textContent ?? "")
        : boxesIn(box).every(({ runs }) => !runs.some(isReadable)),
    ),
);

/** @type {(settings: ProbeSettings) => Cut[]} */
export function cuts({ cues }) {
  /** @type {Map<string, Edge>} */
  const knownEdges = new Map();
  /** @type {(overrun: Overrun) => Edge} */
  const edgeAt = (overrun) => {
    const key = overrun.clipper ? overrun.clipper.index : `fixed ${overrun.content.pin?.index}`;
    return lookUp(knownEdges, `${key} ${overrun.side}`, () => edgeOf(overrun, cues));
  };
  return describingCandidates(() =>
    sampledPlaces().map((overruns) => {
      const edges = [...new Set(overruns.map(edgeAt))];
      return { edges, crossings: overruns.map((overrun) => crossingOf(overrun, edges.indexOf(edgeAt(overrun)), cues)) };
    }),
  );
}

/**
 * By the box that cuts them, or at the page's edge by the box that carries them there.
 * @returns {Overrun[][]}
 */
function sampledPlaces() {
  /** @type {Map<Box, Overrun[]>} */
  const byPlace = new Map();
  for (const overrun of allOverruns()) {
    appendTo(byPlace, isAtPageEdge(overrun) || !overrun.clipper ? carrierOf(overrun) : overrun.clipper, overrun);
  }
  /** @type {Map<string, number>} */
  const counts = new Map();
  return [...byPlace].flatMap(([place, all]) => {
    const overruns = all.slice(0, MAX_CROSSINGS_PER_CUT);
    const [{ content, side, whole }] = overruns;
    const [kind, limit] = overruns.every(truncationOf)
      ? ["truncated", MAX_TRUNCATED]
      : [`${shapeOf(place.element)} ${shapeOf(content.element)} ${side} ${whole}`, MAX_LOOKALIKES];
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    return count <= limit ? [overruns] : [];
  });
}

/** @returns {Overrun[]} */
function allOverruns() {
  /** @type {Overrun[]} */
  const found = [];
  for (const block of scene().textBlocks) {
    const extent = textExtent(block);
    if (encloses(reachableInside(block, extent), extent) || isBehindModal(block)) continue;
    /** @type {Map<Box, Area[]>} */
    const inkByOwner = new Map();
    for (const { run, ink } of linesOf(block)) if (isReadable(run)) appendTo(inkByOwner, run.owner, ink);
    for (const [content, areas] of inkByOwner) {
      found.push(...overrunsOf({ content, kind: "text", face: null }, contentClipper(block), areas));
    }
  }
  for (const box of wordlessContent(scene())) {
    if (encloses(reachable(box, box.rect), box.rect) || isBehindModal(box)) continue;
    const face = boxesIn(box).find((inner) => isPicture(inner) && inner.shown && hasRoom(inner.rect))?.rect ?? box.rect;
    found.push(...overrunsOf({ content: box, kind: wordlessKind(box), face }, box.clipper, [face]));
  }
  return found;
}

/**
 * Follows the areas outwards, and notes each edge that takes something from them.
 * @type {(what: Pick<Overrun, "content" | "kind" | "face">, innermost: Box | null, areas: Area[]) => Overrun[]}
 */
function overrunsOf(what, innermost, areas) {
  const overruns = [];
  let left = areas.filter((area) => hasRoom(unmasked(what.content, area)));
  for (const { clipper, edges } of limitsFrom(innermost, what.content.pin !== null)) {
    if (left.length === 0) break;
    const kept = left.map((area) => intersect(area, edges)).filter(hasRoom);
    const losses = SIDES.map((side) => ({
      side,
      px: left.reduce((most, area) => Math.max(most, beyond(area, edges, side)), 0),
    }));
    const { side, px } = losses.reduce((one, other) => (other.px > one.px ? other : one));
    // A clipper that is out of sight itself is a closed panel, or screen-reader text.
    if (px > ROUNDING_PX && (!clipper || isSeen(clipper))) {
      overruns.push({ ...what, clipper, edges, side, px, whole: kept.length === 0 });
    }
    left = kept;
  }
  return overruns;
}
