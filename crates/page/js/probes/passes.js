// Content that is painted in front of a bar while it scrolls past. Styles say what may be, and scrolling what is.

import { centreOf, hasRoom, heightOf, intersect, rounded, widthOf } from "../core/area.js";
import { barsOf, floatingBoxes, portOf, scrollerOf, stuckTopOf, whileScrolled } from "../core/bars.js";
import { reachable } from "../core/clip.js";
import { describeInScene, shapeOf } from "../core/describe.js";
import { boxesIn, controlsIn, floatingLayerOf, isPicture, isPopup, showsContent } from "../core/layering.js";
import { isReadable, textExtent } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { boxOf, scene } from "../core/scene.js";
import { mayBeSolid } from "../core/solid.js";
import { isInFront, isLayer, levelOf, rivalsOf } from "../core/stacking.js";
import { hasBackground } from "../core/style.js";
import { stackAt } from "../core/tree.js";

/** @import { Pass } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Scroller } from "../core/bars.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

const MAX_BARS = 6;
const MAX_SUSPECTS = 8;
const MAX_OF_A_SHAPE = 2;
const MAX_BOXES_SEARCHED = 200;
/** A bar's own surface is among its first boxes. */
const MAX_SURFACE_DEPTH = 3;

/** @type {(built: Scene) => Box[]} */
const layersIn = perScene((built) => built.boxes.filter((box) => box.shown && isLayer(box)));

/** @type {(box: Box) => boolean} */
const isInPopup = perScene((box) => isPopup(box) || (box.parent !== null && isInPopup(box.parent)));

/** @type {(layer: Box) => Box | undefined} The first thing in it that would show in front of a bar. */
const faceOf = perScene((layer) =>
  scene()
    .boxes.slice(layer.index, Math.min(layer.last + 1, layer.index + MAX_BOXES_SEARCHED))
    .find(
      (box) =>
        box.shown &&
        floatingLayerOf(box) === floatingLayerOf(layer) &&
        box.computed.pointerEvents !== "none" &&
        (mayBeSolid(box) || isPicture(box) || box.block.runs.some((run) => run.owner === box && isReadable(run))),
    ),
);

/** @type {(bar: Box) => Box[]} The highest first, since that is the one to outdo. */
const suspectsOf = perScene((bar) => {
  const isSuspect = (/** @type {Box} */ box) =>
    !box.holds(bar) &&
    !bar.holds(box) &&
    (floatingLayerOf(box)?.holds(bar) ?? true) &&
    isInFront(box, bar) &&
    !isInPopup(box) &&
    faceOf(box) !== undefined;
  const level = (/** @type {Box} */ box) => levelOf(rivalsOf(box, bar)[0]) ?? 0;
  /** @type {Map<string, number>} */
  const counts = new Map();
  const isNewKind = (/** @type {Box} */ { element }) => {
    const shape = shapeOf(element);
    counts.set(shape, (counts.get(shape) ?? 0) + 1);
    return (counts.get(shape) ?? 0) <= MAX_OF_A_SHAPE;
  };
  const suspects = layersIn(scene()).filter(isSuspect);
  return suspects.sort((one, other) => level(other) - level(one)).filter(isNewKind);
});

/** @type {(bar: Box) => boolean} Through a clear one, all that passes shows anyway. */
const hasSurface = perScene(
  (bar) =>
    showsContent(bar) &&
    boxesIn(bar)
      .slice(0, MAX_SURFACE_DEPTH)
      .some(({ style, computed }) => hasBackground(style) || computed.backdropFilter !== "none"),
);

/** @type {(face: Box) => Area} */
const paintedArea = (face) =>
  reachable(face, mayBeSolid(face) || isPicture(face) || face.style.inline ? face.rect : textExtent(face));

/**
 * How wide a part of the bar it covers, once it is scrolled there.
 * @type {(layer: Box, bar: Box, scroller: Scroller) => number}
 */
function coveredWidth(layer, bar, scroller) {
  const face = faceOf(layer) ?? layer;
  const area = paintedArea(face);
  const width = Math.min(area.right, bar.rect.right) - Math.max(area.left, bar.rect.left);
  if (!hasRoom(area) || width <= 0) return 0;
  const distance = centreOf(area)[1] - stuckTopOf(bar, scroller) - heightOf(bar.rect) / 2;
  const offset = face.rect.top;
  const isInFrontNow = (/** @type {Area} */ now) => {
    const moved = face.element.getBoundingClientRect().top - offset;
    const place = bar.element.getBoundingClientRect();
    const shared = intersect(intersect({ ...area, top: area.top + moved, bottom: area.bottom + moved }, place), now);
    const stack = hasRoom(shared) ? stackAt(...centreOf(shared)).flatMap((element) => boxOf(element) ?? []) : [];
    const barAt = stack.findIndex((box) => bar.holds(box));
    return barAt > 0 && stack.slice(0, barAt).some((box) => face.holds(box));
  };
  // What overlaps the bar with nothing scrolled was put there, or is another rule's.
  const rival = rivalsOf(layer, bar)[0];
  const meetsAlready =
    scroller.element.scrollTop === 0 && hasRoom(intersect(mayBeSolid(rival) ? rival.rect : area, bar.rect));
  return Number.isFinite(distance) && !meetsAlready && whileScrolled(scroller, distance, isInFrontNow) ? width : 0;
}

/** @type {(bar: Box) => Pass[]} */
function passesOver(bar) {
  const passes = [];
  let tried = 0;
  for (const suspect of suspectsOf(bar)) {
    const scroller = scrollerOf(suspect.plane);
    if (!scroller || !barsOf(scroller).includes(bar)) continue;
    if (tried++ >= MAX_SUSPECTS) break;
    const width = coveredWidth(suspect, bar, scroller);
    if (width === 0) continue;
    const [layer, barLayer] = rivalsOf(suspect, bar);
    const face = faceOf(layer) ?? layer;
    passes.push({
      bar: describeInScene(bar.element),
      bar_layer: describeInScene(barLayer.element),
      bar_level: levelOf(barLayer),
      bar_height: rounded(heightOf(bar.rect)),
      bar_has_controls: controlsIn(bar).length > 0,
      element: describeInScene(layer.element),
      level: levelOf(layer),
      width: rounded(width),
      is_sheet:
        mayBeSolid(face) &&
        widthOf(face.rect) >= widthOf(bar.rect) - 1 &&
        heightOf(face.rect) >= heightOf(portOf(scroller)),
    });
  }
  return passes;
}

/** @type {(built: Scene) => Box[]} None that floats with another. */
const barCandidates = perScene((built) =>
  floatingBoxes(built)
    .filter((box) => hasSurface(box) && !isPopup(box))
    .filter((box, at, all) => !all.slice(0, at).some((other) => other.holds(box) && other.plane === box.plane))
    .slice(0, MAX_BARS * MAX_BARS),
);

/** @returns {Pass[]} */
export function passes() {
  const isBar = (/** @type {Box} */ box) => {
    const scroller = box.pin === box ? null : scrollerOf(box.plane);
    return scroller ? barsOf(scroller).includes(box) : box.pin === box && heightOf(box.rect) < innerHeight / 2;
  };
  return barCandidates(scene()).filter(isBar).slice(0, MAX_BARS).flatMap(passesOver);
}
