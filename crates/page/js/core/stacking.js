// Which of two boxes is painted in front, as far as their styles say. Only a hit test is sure.

import { perScene } from "./memo.js";
import { everyPseudoOf } from "./pseudo.js";

/** @import { Box } from "./box.js" */
/** @import { Pseudo } from "./pseudo.js" */

/** @type {(box: Box) => number | null} Its `z-index`, where that counts. */
export const levelOf = perScene(({ style, computed, parent }) => {
  const counts = style.position !== "static" || /flex|grid/.test(parent?.style.display ?? "");
  return counts && computed.zIndex !== "auto" ? Number(computed.zIndex) : null;
});

/** @type {(box: Box) => boolean} What shows without reading more styles. */
const isPlainlyContext = ({ style }) =>
  /^(fixed|sticky)$/.test(style.position) || style.opacity < 1 || style.holdsFixed || style.masked;

/** @type {(box: Box) => boolean} It is painted after the boxes in the flow, or before them all. */
export const isLayer = (box) => box.style.position !== "static" || isPlainlyContext(box) || levelOf(box) !== null;

/** @type {(box: Box) => Box[]} The stacking contexts that it is or is in, the outermost first. */
const contextsOf = perScene((box) => {
  const outer = box.parent ? contextsOf(box.parent) : [];
  const isContext = isPlainlyContext(box) || levelOf(box) !== null || box.computed.isolation === "isolate";
  return isContext ? [...outer, box] : outer;
});

/**
 * The two boxes whose order decides that of these two layers.
 * @type {(one: Box, other: Box) => [Box, Box]}
 */
export function rivalsOf(one, other) {
  const own = (/** @type {Box} */ box, /** @type {Box} */ apart) =>
    contextsOf(box).find((context) => !context.holds(apart)) ?? box;
  return [own(one, other), own(other, one)];
}

/** @type {(one: Box, other: Box) => boolean} */
export function isInFront(one, other) {
  const [first, second] = rivalsOf(one, other);
  return ((levelOf(first) ?? 0) - (levelOf(second) ?? 0) || first.index - second.index) > 0;
}

/** Any other value may have it painted after the flow. */
const IN_THE_FLOW = Object.entries({
  position: "static",
  opacity: "1",
  isolation: "auto",
  "z-index": "auto",
  "will-change": "auto",
  "mix-blend-mode": "normal",
}).concat(
  `transform translate rotate scale perspective filter backdrop-filter clip-path mask-image contain animation-name
  view-transition-name`
    .split(/\s+/)
    .map((name) => [name, "none"]),
);

/** @type {(part: Box | Pseudo) => boolean} */
const mayBeRaised = perScene(({ computed }) =>
  IN_THE_FLOW.some(([name, usual]) => (computed.getPropertyValue(name) || usual) !== usual),
);

/** @type {(box: Box) => (Box | Pseudo)[]} Its pseudo-elements and inline boxes, for which `surfaces` has only the box. */
export const partsOf = perScene((box) => [
  ...everyPseudoOf(box),
  ...box.children.filter((child) => child.block !== child).flatMap((child) => [child, ...partsOf(child)]),
]);

/**
 * Whether one is positioned, or in something that is, and the other is part of the plain flow around that.
 * @type {(one: Box, other: Box) => boolean}
 */
export function isLiftedOver(one, other) {
  const apartFrom = (/** @type {Box} */ box, /** @type {Box} */ stranger) =>
    box.lineage().filter((above) => !above.holds(stranger));
  const own = apartFrom(one, other);
  return (
    own.some(({ style }) => style.position !== "static") &&
    own.every((box) => (levelOf(box) ?? 0) >= 0) &&
    !apartFrom(other, one).some((box) => isLayer(box) || box.element instanceof SVGElement || mayBeRaised(box)) &&
    !partsOf(other).some(mayBeRaised)
  );
}
