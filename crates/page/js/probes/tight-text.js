// Text that is cut where the boxes of its lines are not, or that has no lines to measure.

import { rounded } from "../core/area.js";
import { describeInScene } from "../core/describe.js";
import { isAnimated, isLockedAway } from "../core/layering.js";
import { isSlanted } from "../core/lines.js";
import { timedTransitions } from "../core/style.js";
import { tidy } from "../core/tree.js";
import { hasFade } from "./edges.js";
import { crampedFields } from "./tight-text/fields.js";
import { cutGeneratedText } from "./tight-text/generated.js";
import { cutLetters } from "./tight-text/letters.js";

/** @import { Side, Tightness, TightText } from "../artifacts.js" */
/** @import { Box } from "../core/box.js" */

/**
 * @typedef {object} Pinch
 * @property {Box} box
 * @property {Box} clipper
 * @property {Tightness} kind
 * @property {string} text
 * @property {CSSStyleDeclaration} style Of the text.
 * @property {Side} side
 * @property {number} px
 * @property {number} room
 * @property {string} [pseudo]
 * @property {boolean} [hasEllipsis]
 * @property {boolean} [hidesMore]
 */

const MAX_PINCHES = 200;
const MAX_TEXT_LENGTH = 40;
const MIN_READING_OPACITY = 0.3;

/** @returns {TightText[]} */
export function tightText() {
  const pinches = [...crampedFields(), ...cutGeneratedText(), ...cutLetters()];
  return pinches
    .filter(({ box }) => !isLockedAway(box))
    .slice(0, MAX_PINCHES)
    .map(describePinch);
}

/** @type {(pinch: Pinch) => TightText} */
function describePinch({ box, clipper, kind, text, style, side, px, room, pseudo, hasEllipsis, hidesMore }) {
  const isMoving = box.lineage(clipper).some(isAnimated);
  const isUnread = box.inert || box.opacity < MIN_READING_OPACITY || isSlanted(box);
  return {
    element: describeInScene(box.element),
    pseudo: pseudo ?? null,
    clipper: describeInScene(clipper.element),
    kind,
    text: tidy(text, MAX_TEXT_LENGTH),
    side,
    px: rounded(px),
    room: rounded(room),
    font_px: rounded(Number.parseFloat(style.fontSize)),
    has_ellipsis: hasEllipsis ?? false,
    hides_more: hidesMore ?? false,
    is_decoration: isMoving || isUnread || (kind !== "covered" && !clipper.control && hasFade(clipper)),
    transitions: timedTransitions(clipper.computed),
  };
}
