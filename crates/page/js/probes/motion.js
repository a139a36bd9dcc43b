// What moves across the screen, and what plays by itself.

import { heightOf, widthOf } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { describe } from "../core/describe.js";
import { controlsIn, controlWords, namesOf } from "../core/layering.js";
import { perPass } from "../core/memo.js";
import { boxOf, scene } from "../core/scene.js";
import { px } from "../core/style.js";
import { flatClosest, tidy } from "../core/tree.js";
import { askPage } from "../load/turns.js";
import { readSheets } from "../styles/sheets.js";

/** @import { Movement, Mover } from "../artifacts.js" */
/** @import { Box } from "../core/box.js" */

const MAX_MOVERS = 40;
const MOVING_PROPERTY = /^(transform|translate|rotate|scale|left|right|top|bottom|margin|offset|background-?position)/i;
/** WCAG 2.2.2 asks for a pause from here on. */
const LASTING_SECONDS = 5;
const INDICATOR_PX = 64;

/** Sheets for reduced motion shorten what moves to about 0.01 s. */
const INSTANT_SECONDS = 0.02;
/** How far around media a pause button is looked for. */
const MAX_PLAYER_DEPTH = 4;
const MAX_BOXES_OF_A_PLAYER = 200;

const sheetsOnce = perPass(readSheets);

/** @type {() => boolean} */
const sheetsAskForMotion = perPass(() =>
  sheetsOnce().rules.some(({ conditions }) => conditions.some((text) => text.includes("prefers-reduced-motion"))),
);

/** @type {(name: string) => boolean} */
const keyframesMove = perPass((name) =>
  sheetsOnce().keyframes.some(
    (rule) =>
      rule.name === name &&
      [...rule.cssRules].some(
        (frame) => frame instanceof CSSKeyframeRule && [...frame.style].some((key) => MOVING_PROPERTY.test(key)),
      ),
  ),
);

/** @type {(box: Box) => { what: string, is_lasting: boolean } | undefined} */
function animationOf({ computed }) {
  if (computed.animationName === "none") return undefined;
  const [durations, counts, states] = [
    computed.animationDuration,
    computed.animationIterationCount,
    computed.animationPlayState,
  ].map((list) => (/** @type {number} */ index) => list.split(", ")[index % list.split(", ").length]);
  return computed.animationName
    .split(", ")
    .map((what, index) => {
      const [seconds, count] = [px(durations(index)), counts(index) === "infinite" ? Infinity : px(counts(index))];
      return {
        what,
        is_lasting: seconds * count > LASTING_SECONDS,
        runs: seconds > INSTANT_SECONDS && states(index) === "running",
      };
    })
    .find(({ what, runs }) => runs && keyframesMove(what));
}

/** @type {(box: Box) => boolean} */
function canBePaused(box) {
  const holder =
    box
      .lineage()
      .findLast((above, depth) => depth < MAX_PLAYER_DEPTH && above.last - above.index < MAX_BOXES_OF_A_PLAYER) ?? box;
  const isPauser = (/** @type {Box} */ control) =>
    /\b(pause|stop|play|mute|anhalten)/i.test(`${controlWords(control)} ${namesOf(control.element)}`);
  return box.element.hasAttribute("controls") || controlsIn(holder).some(isPauser);
}

/** @type {(box: Box, element: Element, kind: Movement, found: { what: string, is_lasting: boolean }) => Mover} */
const toldMover = (box, element, kind, { what, is_lasting }) => ({
  element: describe(element),
  kind,
  what: tidy(what, 200),
  is_lasting,
  is_control: box.control === box,
  is_indicator:
    (kind === "animation" &&
      box.control !== box &&
      Math.max(widthOf(box.rect), heightOf(box.rect)) <= INDICATOR_PX &&
      /spin|rotat|load/i.test(what)) ||
    flatClosest(element, "[role=progressbar],[role=status],[aria-busy=true]") !== null ||
    /loader|loading|skeleton|progress/i.test(namesOf(element)),
  can_be_paused: kind === "media" && (element.hasAttribute("controls") || canBePaused(box)),
  sheets_ask: kind !== "media" && sheetsAskForMotion(),
  scripts_ask: askPage("motion"),
});

export function movers() {
  const found = [];
  for (const box of scene().blocks) {
    if (found.length >= MAX_MOVERS) break;
    const { computed, element } = box;
    const animation = animationOf(box);
    const glides =
      box.control === box &&
      px(computed.transitionDuration) > INSTANT_SECONDS &&
      /transform|translate|scale|rotate/.test(computed.transitionProperty);
    if (animation && box.style.visible) found.push(toldMover(box, element, "animation", animation));
    else if (glides && isSeen(box))
      found.push(toldMover(box, element, "transition", { what: computed.transitionProperty, is_lasting: false }));
  }
  for (const media of scene().roots.flatMap((root) => [...root.querySelectorAll("video[autoplay],audio[autoplay]")])) {
    // A sound without controls has no box.
    const box = boxOf(media) ?? (media.localName === "audio" ? boxOf(media.parentElement) : undefined);
    if (!(media instanceof HTMLMediaElement) || !box || !isSeen(box)) continue;
    const is_lasting = media.loop || !(media.duration <= LASTING_SECONDS);
    found.push(toldMover(box, media, "media", { what: media.currentSrc || media.src, is_lasting }));
  }
  return found;
}
