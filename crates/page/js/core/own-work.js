// The time that our own calls take, which is no part of the page's timings.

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
