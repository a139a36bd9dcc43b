// Controls that a pointer can reach at no scroll position.

import {
  centreOf,
  encloses,
  grown,
  hasRoom,
  heightOf,
  intersect,
  overlaps,
  shifted,
  viewportArea,
  widthOf,
} from "../core/area.js";
import { isSeen, pageScroller, reachable } from "../core/clip.js";
import { describe } from "../core/describe.js";
import { branchesOf, floatingLayerOf, isBehindModal, isPicture, isScrim, paintsAnything } from "../core/layering.js";
import { linesOf } from "../core/lines.js";
import { perPass, perScene } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { boxOf, scene } from "../core/scene.js";
import { restoreScroll, scrollAside, whileInView } from "../core/scroll.js";
import { appendTo, seenIn, surfaces, viewsOf } from "../core/space.js";
import { isLiftedOver, partsOf } from "../core/stacking.js";
import { hasBackground, isOutOfFlow } from "../core/style.js";
import { flatClosest, stackAt, topmostElementAt } from "../core/tree.js";
import { closest, contains, matches } from "../core/unshadowed.js";
import { isBusy, layersOf } from "./layers.js";

/** @import { Blocker, Cover } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */
/** @import { Placed } from "../core/space.js" */

/** Enough to show that a cover is real. The controls under it past these are not tried. */
const MAX_CONTROLS_PER_COVER = 12;
/** Once a box has lain harmlessly at this many controls, it is taken to be behind them all. */
const MAX_CLEARED_PER_SURFACE = 3;

const MIDDLE_RADIUS_PX = 1.5;
const MAX_LINES_TESTED = 4;
/** Where a control is hit-tested, as shares of its width and height. */
const SAMPLED_SHARES = [0.5, 0.1, 0.9];
/** Where in the viewport it is tried after the middle. */
const OTHER_HEIGHTS = [0.85, 0.15, 0.98, 0.02];

/** @type {(built: Scene) => Box[]} */
export const usableControls = perScene((built) =>
  built.controls.filter(
    ({ element, computed, shown, inert }) =>
      shown && !inert && !matches(element, ":disabled,[aria-disabled=true]") && computed.pointerEvents !== "none",
  ),
);

/** @type {(box: Box) => boolean} */
const takesClicks = perScene((box) => !box.inert && box.computed.pointerEvents !== "none");

/**
 * What a hit test has shown to lie behind a control. Styles alone decide that order, so it holds at other widths.
 * @type {(control: Box) => Set<object>}
 */
const knownBehind = perScene(() => new Set());

/**
 * Whether it would have taken every click on the control, had it been in front.
 * @type {(surface: Placed, control: Box) => boolean}
 */
function spansWhole({ box, pseudo, area }, control) {
  const { transform, translate, rotate, scale, clipPath, borderRadius, position } = (pseudo ?? box).computed;
  const isPlain = [transform, translate, rotate, scale, clipPath].every((value) => value === "none");
  const movesAlong = position !== "fixed" && (pseudo ? box.innerPlane() : box.plane) === control.plane;
  const staysPut = floatingLayerOf(box) === floatingLayerOf(control);
  return isPlain && borderRadius === "0px" && movesAlong && staysPut && encloses(area, control.rect);
}

/**
 * What is in a box's lines is painted later than the box, and goes elsewhere at each width. Nothing says where a
 * pseudo-element is.
 * @type {(box: Box, control: Box) => boolean}
 */
const mayReachWithParts = (box, { rect }) =>
  partsOf(box).some((part) => "owner" in part || overlaps(part.rect, rect)) ||
  linesOf(box).some(({ ink }) => overlaps(ink, rect));

/** @returns {Cover[]} */
export function covers() {
  /** @type {Map<Box, { control: Box, hit: Box }[]>} */
  const covered = new Map();
  /** @type {Map<Box, number>} */
  const cleared = new Map();
  for (const control of usableControls(scene())) {
    const suspects = surfacesAt(control).filter(({ box, pseudo }) => {
      if (knownBehind(control).has(pseudo ?? box) && (pseudo || !mayReachWithParts(box, control))) return false;
      // Only what is fixed can be above all of many controls or behind them all; anything else is tried each time.
      const isSettled =
        box.pin && !control.pin && (cleared.get(box) ?? 0) >= MAX_CLEARED_PER_SURFACE && isBackdrop(box);
      return !isSettled && (covered.get(box)?.length ?? 0) < MAX_CONTROLS_PER_COVER;
    });
    if (suspects.length === 0 || control.ariaHidden || isBehindModal(control)) continue;
    const hit = blockerOf(control);
    if (hit) appendTo(covered, outermostCover(hit, control), { control, hit });
    for (const suspect of hit ? [] : suspects) {
      cleared.set(suspect.box, (cleared.get(suspect.box) ?? 0) + 1);
      const isBehind = (!suspect.pseudo && isLiftedOver(control, suspect.box)) || spansWhole(suspect, control);
      if (isBehind) knownBehind(control).add(suspect.pseudo ?? suspect.box);
    }
  }
  return [...covered].map(([cover, all]) => ({
    cover: describe(cover.element),
    invisible: !paintsAnything(cover) && !pseudosOf(cover).some(({ painted }) => painted),
    controls: all
      .slice(0, MAX_CONTROLS_PER_COVER)
      .map(({ control, hit }) => ({ control: describe(control.element), blocker: describeBlocker(control, hit) })),
  }));
}

/** @type {(control: Box) => boolean} */
export const isCovered = perPass((control) => surfacesAt(control).length > 0 && blockerOf(control) !== undefined);

/** @type {(control: Box, hit: Box) => Blocker} */
function describeBlocker(control, hit) {
  if (hit.holds(control)) return { kind: "ancestor", is_busy: isBusy(hit) };
  const above = hit.lineage(branchesOf(hit, control)[0].parent);
  const paints = above.some((box) => box.shown && (hasBackground(box.style) || isPicture(box) || box.runs.length > 0));
  return paints
    ? { kind: "painted", layers: layersOf(control, hit) }
    : { kind: "clear", is_scrim: above.some(isScrim) };
}

/**
 * A negative z-index can put it behind its own ancestors.
 * @type {(box: Box) => Box | null}
 */
const sunkenLayerOf = perScene((box) =>
  box.style.position !== "static" && Number(box.computed.zIndex) < 0 ? box : box.parent && sunkenLayerOf(box.parent),
);

/** @type {(box: Box) => boolean} */
const isBackdrop = (box) => heightOf(box.rect) >= innerHeight - 1;

/**
 * What else is at the control's middle. With nothing there, no hit test is needed.
 * @type {(control: Box) => Placed[]}
 */
function surfacesAt(control) {
  const area = reachable(control, control.rect);
  if (!hasRoom(area)) return [];
  const [x, y] = centreOf(area);
  const middle = grown({ left: x, right: x, top: y, bottom: y }, MIDDLE_RADIUS_PX, MIDDLE_RADIUS_PX);
  const found = viewsOf(control.plane, middle).flatMap((view) => surfaces().at(view.plane, seenIn(view, middle)));
  if (control.pin) found.push(...surfaces().at("page", middle));
  return found.filter(({ box, pseudo }) => {
    if (control.holds(box)) return false;
    if (pseudo) return isOutOfFlow(pseudo) && pseudo.computed.pointerEvents !== "none";
    return (!box.holds(control) || sunkenLayerOf(control) !== null) && takesClicks(box);
  });
}

/** @type {(control: Element) => Element[]} */
export const labelsOf = (control) =>
  "labels" in control && control.labels instanceof NodeList ? /** @type {Element[]} */ ([...control.labels]) : [];

/**
 * Whether a click on `hit` does what a click on the control would.
 * @type {(control: Box, hit: Element) => boolean}
 */
function operates(control, hit) {
  const box = boxOf(hit) ?? boxOf(closest(hit, "svg"));
  if (box && control.holds(box)) return true;
  const { element } = control;
  if (contains(element, hit) || labelsOf(element).some((label) => contains(label, hit))) return true;
  const link = flatClosest(hit, "a[href]");
  if (link && link.getAttribute("href") === element.getAttribute("href")) return true;
  // An invisible native field on a styled stand-in is how file pickers and selects are dressed up.
  return box !== undefined && !box.shown && matches(hit, "input,select") && control.parent?.parent?.holds(box) === true;
}

/** @type {(area: Area) => [number, number][]} */
function samplePoints(area) {
  return SAMPLED_SHARES.flatMap((y) =>
    SAMPLED_SHARES.map(
      (x) => /** @type {[number, number]} */ ([area.left + widthOf(area) * x, area.top + heightOf(area) * y]),
    ),
  );
}

/**
 * What takes the clicks meant for this control, or nothing if some scroll position frees it.
 * @type {(control: Box) => Box | undefined}
 */
function blockerOf(control) {
  const { element, rect } = control;
  const parts = [...element.getClientRects()].slice(0, MAX_LINES_TESTED).map((part) => reachable(control, part));
  const locate = () => element.getBoundingClientRect();
  /** @type {Element | undefined} */
  let blocker;
  const isReached = () => {
    const now = locate();
    const inView = parts
      .map((part) => intersect(shifted(part, now.left - rect.left, now.top - rect.top), viewportArea()))
      .filter(hasRoom);
    return inView.flatMap(samplePoints).some((point) => {
      const hit = topmostElementAt(...point);
      if (hit && operates(control, hit)) return true;
      // Where it is cut off, what shows in its place lies behind it.
      if (!blocker && hit && stackAt(...point).some((under) => operates(control, under))) blocker = hit;
      return false;
    });
  };
  if (whileInView(control.plane, locate, 0.5, isReached)) return;
  const first = boxOf(blocker);
  const scrollsAlong = first?.plane === control.plane && floatingLayerOf(first) === floatingLayerOf(control);
  if (!scrollsAlong) {
    if (OTHER_HEIGHTS.some((height) => whileInView(control.plane, locate, height, isReached))) return;
    if (control.pin && isReachedAtSomePageScroll(isReached)) return;
  }
  const hit = boxOf(blocker) ?? boxOf(closest(blocker, "svg"));
  return hit && !labelsOf(element).some((label) => isUncoveredLabel(boxOf(label), hit)) ? hit : undefined;
}

/** @type {(isReached: () => boolean) => boolean} */
function isReachedAtSomePageScroll(isReached) {
  const scroller = pageScroller();
  const reached = [0.5, 1].some((share) => {
    scrollAside(scroller, scrollX, scroller.scrollHeight * share);
    return isReached();
  });
  restoreScroll();
  return reached;
}

/**
 * A checkbox dressed up by a sibling is still worked by its label.
 * @type {(label: Box | undefined, cover: Box) => boolean}
 */
function isUncoveredLabel(label, cover) {
  const isChoice =
    label?.element instanceof HTMLLabelElement && matches(label.element.control, "[type=checkbox],[type=radio]");
  return Boolean(label && isChoice && isSeen(label) && !overlaps(label.rect, cover.rect));
}

/**
 * Names the bar, not the word in it that happened to be hit.
 * @type {(hit: Box, control: Box) => Box}
 */
function outermostCover(hit, control) {
  // An ancestor is hit where its pseudo-element covers the control, or where the control sank behind it.
  if (hit.holds(control)) return hit;
  const lineage = hit.lineage(branchesOf(hit, control)[0].parent);
  return lineage.findLast((box) => isOutOfFlow(box.style) || hasBackground(box.style)) ?? hit;
}
