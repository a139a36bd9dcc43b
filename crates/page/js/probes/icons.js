// The controls that show an icon and no words.

import { heightOf, sizeOf, widthOf } from "../core/area.js";
import { isSeen, reachable } from "../core/clip.js";
import { alphaOf, toRgba } from "../core/color.js";
import { boxesIn, isPicture, namesOf } from "../core/layering.js";
import { isReadable, isRunSeen } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { everyPseudoOf } from "../core/pseudo.js";
import { boxOf, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { px } from "../core/style.js";
import { rootOf } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { backgroundParts, barParts, drawingParts, glyphParts, imageParts, stripeParts } from "./icon-parts.js";
import { isPseudoSeen, saysWords, stringIn } from "./text-generated.js";

/** @import { Box, Run } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */
/** @import { Part, Surface } from "./icon-parts.js" */

/**
 * @typedef {object} Icon
 * @property {Box} control
 * @property {Part[]} parts
 * @property {Part[]} leads The strongest parts of an icon of one colour, or else the topmost.
 * @property {Box[]} frames Between them, these boxes hold it.
 * @property {boolean} isMeasured No one colour of the styles stands for it.
 * @property {boolean} isLogo
 */

const MAX_ICON_PX = 72;
const MAX_BOXES_OF_A_CONTROL = 60;
/** They show a value or a state, and have their label elsewhere. */
const SHOWS_A_VALUE =
  "select,textarea,input:not([type=image],[type=button],[type=submit]),[contenteditable]," +
  "[role=checkbox],[role=radio],[role=slider],[role=textbox],[role=option]";
const EMOJI = /\p{Emoji_Presentation}|\ufe0f/u;
const LOGO = /logo(?!ut|ff|n\b)|(^|[\s_-])brand(\s|$)/i;

/** @type {(built: Scene) => Map<Box, Run[]>} */
const runsByOwner = perScene((built) => {
  const runs = new Map();
  for (const run of built.textBlocks.flatMap((block) => block.runs)) appendTo(runs, run.owner, run);
  return runs;
});

/** @type {(box: Box) => Run[]} */
const runsIn = (box) => boxesIn(box).flatMap((inner) => runsByOwner(scene()).get(inner) ?? []);

/** @type {(box: Box | undefined) => boolean} A number beside an icon counts something, and names nothing. */
const showsWords = (box) =>
  box !== undefined && runsIn(box).some((run) => /\p{L}/u.test(run.node.data) && isReadable(run) && isRunSeen(run));

/** @type {(control: Box) => boolean} By a label, or by a link beside it that leads to the same place. */
function isNamedElsewhere({ element, parent }) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const namers = ids.flatMap((id) => rootOf(element).getElementById(id) ?? []);
  const labels = element instanceof HTMLButtonElement ? [...element.labels] : [];
  const href = element.getAttribute("href") ?? "";
  const near = href.length > 1 && parent && parent.last - parent.index < MAX_BOXES_OF_A_CONTROL ? boxesIn(parent) : [];
  const twins = near.filter((other) => other.element.getAttribute("href") === href);
  return [...namers, ...labels].map(boxOf).concat(twins).some(showsWords);
}

/** @type {(control: Box) => boolean} Carousels and pagers say so in a class, or only to the pointer. */
const looksInactive = (control) =>
  control.computed.cursor === "not-allowed" ||
  [control, control.parent].some((box) => box && /(^|[\s_-])disabled(\s|$)/.test(namesOf(box.element)));

/** @type {(surface: Surface) => boolean} */
function isSmall({ owner, name, computed }) {
  const sizes = name ? [px(computed.width), px(computed.height)] : [widthOf(owner.rect), heightOf(owner.rect)];
  return Math.max(...sizes) <= MAX_ICON_PX;
}

/** @type {(box: Box) => boolean} A bar is thinner than anything else that counts as seen. */
function shows(box) {
  const isBar = box.shown && sizeOf(box.rect) > 0 && alphaOf(box.style.background) > 0 && !box.mask;
  return isSeen(box) || (isBar && sizeOf(reachable(box, box.rect)) > 1);
}

/** @type {(box: Box) => Surface} */
const surfaceOf = (box) => ({ owner: box, name: "", computed: box.computed });

/** @type {(control: Box) => Part[]} None if it shows anything else that tells what it is. */
function partsIn(control) {
  const inside = boxesIn(control).filter((box) => !box.parent || !(box.parent.element instanceof SVGElement));
  const [boxes, pseudos] = [inside.filter(shows), inside.flatMap(everyPseudoOf).filter(isPseudoSeen)];
  const surfaces = [...boxes.map(surfaceOf), ...pseudos];
  const runs = runsIn(control).filter(isRunSeen);
  const strings = [...runs.map(({ node }) => node.data), ...pseudos.map(({ computed }) => stringIn(computed.content))];
  const showsMore = (/** @type {Surface} */ surface) =>
    ((!surface.name && isPicture(surface.owner)) || surface.computed.backgroundImage.includes("url(")) &&
    (!isSmall(surface) || (!surface.name && matches(surface.owner.element, "video,canvas,object,embed,iframe")));
  const hasWords = pseudos.some((pseudo) => saysWords(pseudo) && /\p{L}/u.test(pseudo.computed.content));
  if (hasWords || surfaces.some(showsMore) || strings.some((text) => EMOJI.test(text))) return [];
  const hasNumber = runs.some(isReadable);
  // The brackets around a number are no icon.
  const isGlyph = (/** @type {string} */ text) => (hasNumber ? /[\p{Co}\p{L}]/u : /[^\s\u200b]/).test(text);
  const glyphs = [
    ...[...new Set(runs.filter((run) => !isReadable(run) && isGlyph(run.node.data)).map(({ owner }) => owner))].map(
      surfaceOf,
    ),
    ...pseudos.filter((pseudo) => isGlyph(stringIn(pseudo.computed.content)) && !saysWords(pseudo)),
  ];
  const parts = [
    ...boxes.filter(({ element }) => element instanceof SVGSVGElement).flatMap(drawingParts),
    ...surfaces.filter(isSmall).flatMap(imageParts),
    ...glyphs.flatMap(glyphParts),
  ];
  // Boxes beside an icon only adorn it.
  if (parts.length > 0) return parts;
  const backgrounds = hasNumber ? [] : surfaces.flatMap(backgroundParts);
  const mayBeDrawn = !hasNumber && !boxes.some(isPicture) && !matches(control.element, "[role=switch],[role=tab]");
  if (backgrounds.length > 0 || !mayBeDrawn) return backgrounds;
  const small = surfaces.filter(isSmall);
  const bars = small.filter(({ owner, name }) => name || owner !== control).flatMap(barParts);
  const drawn = [...bars, ...small.flatMap(stripeParts)];
  // One bar in a wide control is a rule or a handle.
  return drawn.length > 1 || isSmall(surfaceOf(control)) ? drawn : [];
}

/** @type {(box: Box) => boolean} */
const isRecoloured = perScene(
  ({ computed, parent }) =>
    computed.filter !== "none" || computed.mixBlendMode !== "normal" || (parent !== null && isRecoloured(parent)),
);

/** @type {(control: Box) => Icon[]} */
function iconOf(control) {
  const parts = partsIn(control);
  if (parts.length === 0 || isNamedElsewhere(control)) return [];
  const strength = (/** @type {Part} */ { color, fade, box }) => alphaOf(color) * fade * box.opacity;
  const hues = new Set(parts.map(({ color }) => toRgba(color).slice(0, 3).join()));
  const isMeasured = hues.size > 1 || parts.some(({ isUnknown, box }) => isUnknown || isRecoloured(box));
  const strongest = Math.max(...parts.map(strength));
  const leads = isMeasured ? parts.slice(-1) : parts.filter((part) => strength(part) === strongest);
  // A pseudo-element that is placed by itself may be anywhere in the control.
  const isPlaced = (/** @type {Part} */ { box, pseudo }) =>
    everyPseudoOf(box).some(({ name, position }) => name === pseudo && position !== "static");
  const frames = [...new Set(parts.map((part) => (isPlaced(part) ? control : part.box)))];
  const names = [control, ...frames].flatMap(({ element }) => [
    namesOf(element),
    ...["alt", "aria-label", "src"].map((name) => element.getAttribute(name)?.slice(0, 200) ?? ""),
  ]);
  return [{ control, parts, leads, frames, isMeasured, isLogo: names.some((name) => LOGO.test(name)) }];
}

/** @type {(built: Scene) => Box[]} A label stands for a box that is hidden, as in a menu that needs no script. */
const candidates = perScene((built) => {
  const toggles = built.boxes.filter(({ element }) => {
    const field = element instanceof HTMLLabelElement ? element.control : null;
    return matches(field, "[type=checkbox]") && !boxOf(field)?.shown && !matches(field, "[role=switch]");
  });
  return [...built.controls, ...toggles].filter(
    (box) =>
      box.shown &&
      box.last - box.index < MAX_BOXES_OF_A_CONTROL &&
      !(box.element instanceof SVGElement) &&
      !matches(box.element, `${SHOWS_A_VALUE},input[value]:not([value=''],[type=image])`) &&
      !boxesIn(box).some((inner) => inner !== box && inner.control === inner && inner.shown),
  );
});

/** @returns {Icon[]} */
export const icons = () =>
  candidates(scene())
    .filter((control) => !showsWords(control) && isSeen(control) && !looksInactive(control))
    .flatMap(iconOf);
