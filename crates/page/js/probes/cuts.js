// Text and controls beyond an edge that does not scroll. Whether that is a loss, the rules decide.

import { beyond, encloses, hasRoom, intersect, SIDES } from "../core/area.js";
import { contentClipper, isSeen, limitsFrom, reachable, reachableInside, unmasked } from "../core/clip.js";
import { describingCandidates, shapeOf } from "../core/describe.js";
import { boxesIn, isLockedAway, isPicture } from "../core/layering.js";
import { hasWords, isReadable, linesOf, textExtent } from "../core/lines.js";
import { lookUp, perScene } from "../core/memo.js";
import { scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { isOutOfFlow, px } from "../core/style.js";
import { matches } from "../core/unshadowed.js";
import { carrierOf, crossingOf, isAlignedOut, truncationOf } from "./crossings.js";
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
const MAX_WRAPPER_BORDER_PX = 8;

/**
 * A chart, a video or an embedded page. A canvas that a script sizes may hold a width measured in the middle of a
 * resize, which no visitor at this width would get. A video that plays by itself, with no buttons, is a picture.
 */
const EMBED = "iframe,embed,object,canvas:not([style*=width]),video[controls],video:not([autoplay])";
const PLAYER = "video[controls],iframe[allowfullscreen],iframe[allow*=fullscreen],iframe[allow*=autoplay]";

/**
 * It lies behind other content, or is cropped evenly. One that only fills a wrapper of its shape is in that wrapper's place.
 * @type {(box: Box) => boolean}
 */
function isBackdrop(box) {
  const floating = box.lineage(box.clipper).filter(({ style }) => isOutOfFlow(style));
  if (box.computed.pointerEvents === "none") return true;
  if (floating.length === 0) return false;
  const { container, rect, computed } = floating[0];
  if (floating.length > 1 || !container || box.element.localName === "canvas" || px(computed.zIndex) < 0) return true;
  const isAtCorner =
    Math.abs(rect.top - container.rect.top) <= MAX_WRAPPER_BORDER_PX &&
    Math.abs(rect.left - container.rect.left) <= MAX_WRAPPER_BORDER_PX;
  return !isAtCorner || boxesIn(container).some(({ runs }) => runs.length > 0);
}

/** @type {(box: Box) => ContentKind} */
function wordlessKind({ element, control }) {
  if (matches(element, EMBED)) return matches(element, PLAYER) ? "player" : "embed";
  if (control?.element !== element) return "picture";
  return /^(input|select|textarea)$/.test(element.localName) ? "field" : "wordless_control";
}

/**
 * A picture is cropped on purpose, unless that is by a box which scrolls to show the rest of it.
 * @type {(box: Box) => boolean}
 */
const isScrolledPicture = (box) =>
  isPicture(box) && !box.control && box.clipper !== null && box.plane === box.clipper && !isOutOfFlow(box.style);

/**
 * What can be lost although it has no text to measure.
 * @type {(built: Scene) => Box[]}
 */
const wordlessContent = perScene((built) =>
  built.boxes
    .filter(
      (box) =>
        box.shown &&
        (box.control === box || (isPicture(box) && (matches(box.element, EMBED) || isScrolledPicture(box)))),
    )
    .filter((box) =>
      box.style.inline
        ? !hasWords(box.element.textContent ?? "")
        : matches(box.element, EMBED) || boxesIn(box).every(({ runs }) => !runs.some(isReadable)),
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
    if (encloses(reachableInside(block, extent), extent) || isLockedAway(block)) continue;
    /** @type {Map<Box, Area[]>} */
    const inkByOwner = new Map();
    for (const { run, ink } of linesOf(block)) if (isReadable(run)) appendTo(inkByOwner, run.owner, ink);
    for (const [content, areas] of inkByOwner) {
      found.push(...overrunsOf({ content, kind: "text", face: null }, contentClipper(block), areas));
    }
  }
  for (const box of wordlessContent(scene())) {
    if (encloses(reachable(box, box.rect), box.rect) || isLockedAway(box)) continue;
    const face = boxesIn(box).find((inner) => isPicture(inner) && inner.shown && hasRoom(inner.rect))?.rect ?? box.rect;
    const kind = wordlessKind(box);
    if ((kind === "embed" || kind === "player") && isBackdrop(box)) continue;
    const overruns = overrunsOf({ content: box, kind, face }, box.clipper, [face]);
    found.push(
      ...(kind === "picture" ? overruns.filter((one) => one.clipper === box.clipper && isAlignedOut(one)) : overruns),
    );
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
