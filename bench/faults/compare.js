// How a changed page differs from the untouched one.

/** @import { View } from "./browser.js" */
/** @import { Box } from "./in-page/boxes.js" */
/** @import { Levels, Symptom } from "./in-page/symptoms.js" */

const TOLERANCE_PX = 24;
const AGREEING_SHARE = 0.9;
const SMALLEST_TEXT_SHARE = 0.7;

/**
 * The symptoms that are at `least` that level, on text that the untouched page has none on.
 * @type {(levels: Levels, untouched: Levels, least: number) => Set<string>}
 */
export const newSymptoms = (levels, untouched, least) =>
  new Set(Object.keys(levels).flatMap((key) => (levels[key] >= least && !untouched[key] ? key.split(" ")[0] : [])));

/**
 * Tops are measured from the box before, and a container may grow with what it holds. So a box that grows by a line
 * counts once, and not again for everything after and around it.
 * @type {(ours: Box | null, theirs: Box | null, tolerance: number) => boolean}
 */
function agree(ours, theirs, tolerance) {
  if (!ours || !theirs) return ours === theirs;
  /** @type {(one: number, other: number) => boolean} */
  const close = (one, other) => Math.abs(one - other) <= tolerance;
  return (
    close(ours.x, theirs.x) &&
    close(ours.width, theirs.width) &&
    ours.tops.some((top, index) => close(top, theirs.tops[index])) &&
    ours.heights.some((height, index) => close(height, theirs.heights[index])) &&
    ours.fontSize >= theirs.fontSize * SMALLEST_TEXT_SHARE
  );
}

/** @type {(ours: (Box | null)[], theirs: (Box | null)[]) => boolean} */
export const isSameLayout = (ours, theirs) =>
  ours.length === theirs.length && ours.every((box, index) => agree(box, theirs[index], 1));

/** @type {(box: Box | null) => string} */
const describe = (box) => (box ? `${box.width}x${box.heights[0]} at x ${box.x}` : "unseen");

/**
 * Why a patched page is not as good as the untouched one, if it is not.
 * @type {(patched: View, untouched: View, symptom: Symptom) => string | undefined}
 */
export function shortfall(patched, untouched, symptom) {
  for (const [where, levels] of Object.entries(patched.levels)) {
    if (newSymptoms(levels, untouched.levels[where], 1).has(symptom)) return `"${symptom}" remains at ${where}`;
    const [other] = newSymptoms(levels, untouched.levels[where], 2);
    if (other) return `"${other}" is new at ${where}`;
  }
  for (const [width, boxes] of Object.entries(patched.boxes)) {
    if (boxes.length !== untouched.boxes[width].length) return `the page has other elements at ${width}`;
    const all = boxes.map((box, index) => [box, untouched.boxes[width][index]]).filter((pair) => pair.some(Boolean));
    const near = all.filter((pair) => pair.some((box) => box?.isNear));
    for (const [which, pairs] of Object.entries({ "boxes near the fault": near, boxes: all })) {
      const moved = pairs.filter(([ours, theirs]) => !agree(ours, theirs, TOLERANCE_PX));
      if (pairs.length - moved.length >= AGREEING_SHARE * pairs.length) continue;
      const [ours, theirs] = moved[0];
      const example = `${(ours ?? theirs)?.name} is ${describe(ours)}, and was ${describe(theirs)}`;
      return `${moved.length} of ${pairs.length} ${which} differ at ${width}: ${example}`;
    }
  }
  return undefined;
}
