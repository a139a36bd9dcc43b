// Icons, avatars, controls and drawn boxes that are smaller than they were told to be.

import { grown, hasRoom, heightOf, rounded, widthOf } from "../core/area.js";
import { isSeen, reachable } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { describeInScene, shapeOf } from "../core/describe.js";
import { boxesIn, isLockedAway } from "../core/layering.js";
import { showsLetters } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { hasBackground, isOutOfFlow, px, scrolls } from "../core/style.js";
import { animate, matches } from "../core/unshadowed.js";
import { itemsOf } from "./arrangement.js";

/** @import { Figure, Squeeze } from "../artifacts.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Pseudo } from "../core/pseudo.js" */
/** @import { Scene } from "../core/scene.js" */

/** @typedef {"width" | "height"} Size */

const MAX_SQUEEZES = 200;
const MAX_SHOWN_PX = 160;
/** An avatar has initials, and a step a number. */
const MAX_LETTERS = 3;
const MAX_INNER_BOXES = 8;
const MAX_WRAPPERS = 3;
const ROUNDING_PX = 1;
const SAME_RATIO = 0.06;

/** @type {(box: Box) => Box | null} The box that lays it out. */
const holderOf = ({ parent }) => (parent?.style.display === "contents" ? holderOf(parent) : parent);

/** @type {(box: Box | null) => boolean} */
const isFlex = (box) => !!box?.style.display.includes("flex");

/** @type {(box: Box) => boolean} */
const givesWay = (box) => box.style.display === "table-cell" || (!isOutOfFlow(box.style) && isFlex(holderOf(box)));

/** @type {(box: Box) => boolean} */
const isGraphic = ({ element }) => /^(img|svg|canvas|video)$/.test(element.localName);

/** @type {(computed: CSSStyleDeclaration) => boolean} */
const hasOutline = (computed) => px(computed.borderTopWidth) > 0 && px(computed.borderLeftWidth) > 0;

/** @type {(box: Box) => boolean} */
const isDrawn = (box) =>
  hasBackground(box.style) || hasOutline(box.computed) || matches(box.element, "[type=checkbox],[type=radio]");

/** @type {(box: Box) => boolean} */
function isFigure(box) {
  if (isGraphic(box))
    return (
      box
        .lineage()
        .slice(0, MAX_WRAPPERS + 1)
        .some(givesWay) && !isOutOfFlow(box.style)
    );
  if (!givesWay(box) || box.style.display === "table-cell" || box.last - box.index > MAX_INNER_BOXES) return false;
  if (matches(box.element, "select,textarea,input:not([type=checkbox],[type=radio],[type=color])")) return false;
  const inside = boxesIn(box);
  const runs = inside.flatMap(({ runs }) => runs).filter(({ owner }) => showsLetters(owner) && !owner.mask);
  const letters = runs.reduce((count, { node }) => count + node.data.trim().length, 0);
  return letters <= MAX_LETTERS && (inside.some(isGraphic) || isDrawn(box) || pseudosOf(box).some(isOutOfFlow));
}

/**
 * A toolbar above a pane. The pane asks for the height of all that it holds, and both are shrunk.
 * @type {(box: Box) => boolean}
 */
function isBarOfPane(box) {
  const holder = holderOf(box);
  const isPane = (/** @type {Box} */ other) => other !== box && scrolls(other.style.overflowY);
  return givesWay(box) && hasBackground(box.style) && mainSize(holder) === "height" && !!holder?.children.some(isPane);
}

/** @type {(built: Scene) => { figures: Box[], pseudos: Pseudo[] }} */
const candidates = perScene((built) => {
  const shown = built.blocks.filter(
    ({ shown, inert, element }) => shown && !inert && !(element instanceof SVGElement && element.ownerSVGElement),
  );
  const isMark = (/** @type {Pseudo} */ pseudo) =>
    !isOutOfFlow(pseudo) && (pseudo.painted || hasOutline(pseudo.computed));
  return {
    figures: shown.filter((box) => isFigure(box) || isBarOfPane(box)),
    pseudos: shown.filter(isFlex).flatMap(pseudosOf).filter(isMark),
  };
});

/**
 * The size at which each was last found whole. Asking what was declared is slow in some engines.
 * @type {Record<string, WeakMap<Element, string>>}
 */
const soundSizes = { own: new WeakMap(), "::before": new WeakMap(), "::after": new WeakMap() };

/** @returns {Squeeze[]} */
export function squeezes() {
  const { figures, pseudos } = candidates(scene());
  /** @type {Squeeze[]} */
  const found = [];
  /** @type {Box | null} */
  let last = null;
  for (const box of figures) {
    const [width, height] = [widthOf(box.rect), heightOf(box.rect)];
    if (found.length >= MAX_SQUEEZES || last?.holds(box) || Math.min(width, height) > MAX_SHOWN_PX) continue;
    if (soundSizes.own.get(box.element) === `${width} ${height}`) continue;
    const squeeze = squeezeOf(box);
    if (!squeeze) soundSizes.own.set(box.element, `${width} ${height}`);
    else if (isOnShow(box)) {
      found.push(squeeze());
      last = box;
    }
  }
  return [...found, ...squeezedPseudos(pseudos)];
}

/**
 * One that has shrunk to nothing would show if it had not.
 * @type {(box: Box) => boolean}
 */
function isOnShow(box) {
  const room = box
    .lineage()
    .slice(1, MAX_WRAPPERS + 2)
    .find(({ rect }) => hasRoom(rect));
  return !!room && isSeen(room) && hasRoom(reachable(box, grown(box.rect, 3, 3))) && !isLockedAway(box);
}

/** @type {(value: string) => number | null} */
const lengthOf = (value) => (/^[\d.]+px$/.test(value) ? px(value) : null);

/** @type {(computed: CSSStyleDeclaration, size: Size, part: string) => number} Both ends of a padding or a border. */
const ends = (computed, size, part) =>
  (size === "width" ? ["left", "right"] : ["top", "bottom"]).reduce(
    (sum, side) => sum + px(computed.getPropertyValue(part.replace("*", side))),
    0,
  );

/** @type {(computed: CSSStyleDeclaration, size: Size) => number} What comes on top of a size. */
const frameOf = (computed, size) =>
  computed.boxSizing === "border-box" ? 0 : ends(computed, size, "padding-*") + ends(computed, size, "border-*-width");

/** @type {(computed: CSSStyleDeclaration, size: Size) => number} */
function leastOf(computed, size) {
  const least = lengthOf(computed.getPropertyValue(`min-${size}`));
  return least ? least + frameOf(computed, size) : 0;
}

/** @type {(size: Size) => Size} */
const otherSize = (size) => (size === "width" ? "height" : "width");

/** @type {(holder: Box | null) => Size} */
const mainSize = (holder) =>
  isFlex(holder) && holder?.computed.flexDirection.startsWith("column") ? "height" : "width";

/** @type {(box: Box) => number} What shares its row, where a text counts as one. */
function rivalsOf(box) {
  const holder = holderOf(box);
  if (!holder) return 0;
  const pseudos = pseudosOf(holder).filter((pseudo) => !isOutOfFlow(pseudo));
  return itemsOf(holder).length - 1 + pseudos.length + Number(holder.block.runs.some(({ owner }) => owner === holder));
}

/**
 * Itself, or the wrapper that has no size of its own and shrinks with it.
 * @type {(box: Box) => Box}
 */
function itemOf(box) {
  for (const link of box.lineage().slice(0, MAX_WRAPPERS + 1)) {
    const holder = holderOf(link);
    if (givesWay(link) && rivalsOf(link) > 0) return link;
    if (!holder || !isGraphic(box) || rivalsOf(link) > 0 || declaredValues(holder.element, ["width"])[0] !== "auto")
      break;
  }
  return box;
}

/** @type {(element: Element) => number} Width over height, or 0 where it has no shape of its own. */
function ratioOf(element) {
  if (element instanceof HTMLImageElement) return element.naturalWidth / element.naturalHeight || 0;
  const view = element instanceof SVGSVGElement ? element.viewBox.baseVal : null;
  return view ? view.width / view.height || 0 : 0;
}

/**
 * The image or drawing that shrinks with a box.
 * @type {(box: Box, size: Size) => Box | undefined}
 */
function graphicIn(box, size) {
  if (isGraphic(box)) return box;
  const room = px(box.computed[size]) + frameOf(box.computed, size) - ends(box.computed, size, "border-*-width");
  return boxesIn(box).find((inner) => {
    if (!isGraphic(inner)) return false;
    const [shown, [declared]] = [px(inner.computed[size]), declaredValues(inner.element, [size])];
    const fills = Math.abs(shown - room) <= ends(box.computed, size, "padding-*") + ROUNDING_PX;
    return fills && (declared.includes("%") || (lengthOf(declared) ?? 0) > shown + ROUNDING_PX);
  });
}

/** @type {(box: Box, graphic: Box | undefined) => Figure} */
function figureOf(box, graphic) {
  if (box.control === box && isDrawn(box)) return "control";
  if (!graphic || (graphic !== box && isDrawn(box) && graphic.element.localName === "svg")) return "drawn_box";
  const isScaled = graphic.element.localName === "svg" || /contain|scale-down/.test(graphic.computed.objectFit);
  return isScaled ? "drawing" : "picture";
}

/** @type {(computed: CSSStyleDeclaration, across: number) => boolean} */
function isRound({ borderTopLeftRadius: radius }, across) {
  return radius.endsWith("%") ? px(radius) >= 50 : px(radius) >= across / 2 - ROUNDING_PX && px(radius) > 0;
}

/** @type {(box: Box) => (() => Squeeze) | null} How to describe it, if it is smaller than was declared. */
function squeezeOf(box) {
  const { element, computed } = box;
  const [width, height, basis] = declaredValues(element, ["width", "height", "flex-basis"]);
  const ratio = ratioOf(element);
  /** @type {(size: Size) => number | null} */
  const givenAs = (size) => {
    const [own, other] = size === "width" ? [width, height] : [height, width];
    const isAlong = givesWay(box) && mainSize(holderOf(box)) === size;
    if (isAlong && (basis !== "auto" || px(computed.flexGrow) > 0))
      return px(computed.flexGrow) > 0 ? null : lengthOf(basis);
    return lengthOf(own) ?? (own === "auto" && size === "width" ? (lengthOf(other) ?? 0) * ratio || null : null);
  };
  /** @type {(size: Size) => number} */
  const wanted = (size) => Math.min(givenAs(size) ?? 0, lengthOf(computed.getPropertyValue(`max-${size}`)) ?? Infinity);
  const sizes = /** @type {Size[]} */ (
    givesWay(box) && mainSize(holderOf(box)) === "height" ? ["height", "width"] : ["width"]
  );
  const size = sizes.find((one) => px(computed[one]) < wanted(one) - ROUNDING_PX);
  if (!size) return null;
  const [cross, graphic] = [otherSize(size), graphicIn(box, size)];
  if (!graphic && !isDrawn(box) && !pseudosOf(box).some(({ painted }) => painted)) return null;
  return () => {
    const item = size === "width" ? itemOf(box) : box;
    const [holder, frame] = [holderOf(item), frameOf(computed, size)];
    const [given, shown] = [wanted(size) + frame, px(computed[size]) + frame];
    const shownAcross = px(computed[cross]) + frameOf(computed, cross);
    const shape = graphic ? ratioOf(graphic.element) : 0;
    const isFree = (cross === "height" ? height : width) === "auto";
    const followsRatio =
      shownAcross < ROUNDING_PX || Math.abs(widthOf(box.rect) / heightOf(box.rect) / shape - 1) < SAME_RATIO;
    const keepsShape = isFree && (shape > 0 ? followsRatio : computed.aspectRatio !== "auto");
    const across = keepsShape ? (shown > 0 ? (shownAcross * given) / shown : given) : shownAcross;
    const isInRow = givesWay(item) && mainSize(holder) === size;
    const peers = holder ? itemsOf(holder).filter((other) => other !== item && isPeer(other, item)) : [];
    return {
      element: describeInScene(element),
      pseudo: null,
      item: describeInScene(item.element),
      images: graphic && graphic !== box ? [describeInScene(graphic.element)] : [],
      figure: figureOf(box, graphic),
      is_upright: size === "height",
      given: rounded(given),
      shown: rounded(shown),
      across: rounded(across),
      keeps_shape: keepsShape,
      is_round: isRound(computed, Math.min(given, across)),
      least: leastOf(computed, size),
      rivals: isInRow ? rivalsOf(item) : 0,
      peers: peers.length,
      padding: holder && isInRow ? ends(holder.computed, size, "padding-*") : 0,
    };
  };
}

/** @type {(other: Box, item: Box) => boolean} */
const isPeer = (other, item) =>
  other.element.localName === item.element.localName &&
  (isFigure(other) || (shapeOf(other.element) === shapeOf(item.element) && boxesIn(other).some(isGraphic)));

/**
 * Only their used sizes can be read, so they are told not to shrink for a moment.
 * @type {(pseudos: Pseudo[]) => Squeeze[]}
 */
function squeezedPseudos(pseudos) {
  const suspects = pseudos
    .map((pseudo) => ({
      pseudo,
      size: mainSize(pseudo.owner),
      key: `${pseudo.computed.width} ${pseudo.computed.height}`,
    }))
    .filter(
      ({ pseudo, key }) =>
        soundSizes[pseudo.name].get(pseudo.owner.element) !== key && px(pseudo.computed.flexGrow) === 0,
    )
    .map((one) => ({ ...one, shown: px(one.pseudo.computed[one.size]) }))
    .filter(({ shown }) => shown <= MAX_SHOWN_PX);
  const overrides = suspects.map(({ pseudo: { owner, name } }) =>
    animate(owner.element, { flexShrink: [0, 0] }, { pseudoElement: name, fill: "both" }),
  );
  const wanted = suspects.map(({ pseudo, size }) => px(pseudo.computed[size]));
  for (const override of overrides) override.cancel();
  return suspects.flatMap(({ pseudo, size, key, shown }, at) => {
    const { owner, computed, name } = pseudo;
    const isWhole = shown >= wanted[at] - ROUNDING_PX;
    if (isWhole) soundSizes[name].set(owner.element, key);
    if (isWhole || !isSeen(owner) || isLockedAway(owner)) return [];
    const [frame, cross, element] = [frameOf(computed, size), otherSize(size), describeInScene(owner.element)];
    const across = px(computed[cross]) + frameOf(computed, cross);
    return {
      element,
      pseudo: name,
      item: element,
      images: [],
      figure: /** @type {Figure} */ ("drawn_box"),
      is_upright: size === "height",
      given: rounded(wanted[at] + frame),
      shown: rounded(shown + frame),
      across: rounded(across),
      keeps_shape: false,
      is_round: isRound(computed, across),
      least: leastOf(computed, size),
      rivals: itemsOf(owner).length + Number(owner.runs.length > 0),
      peers: 0,
      padding: ends(owner.computed, size, "padding-*"),
    };
  });
}
