// Which element stands for each layer of a design.

import { fromRect, shifted, unite } from "../core/area.js";
import { fieldText, liveInk } from "../core/lines.js";
import { perPass } from "../core/memo.js";
import { scene } from "../core/scene.js";
import { matches } from "../core/unshadowed.js";
import { isSecretField } from "./secrets.js";

/** @import { Rect } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box, Run } from "../core/box.js" */

/**
 * @typedef {object} DrawnLayer
 * @property {string} name
 * @property {"group" | "shape" | "component" | "icon" | "text"} kind
 * @property {number | null} parent
 * @property {Rect} bounds
 * @property {string | null} text
 */
/** @typedef {{ box: Box, by: string }} Pairing */

const WAYS_TO_PAIR = ["data-testid", "aria-label", "id", "class", "text", "place"];
/** How far the edges of an element may be from a layer's, in all, if nothing else speaks for it. */
const SAME_PLACE_PX = 16;
const LONGEST_WORDING = 4000;

/** @type {(name: string) => string} */
export const slugOf = (name) =>
  (name.replace(/(\p{Ll})(\p{Lu})/gu, "$1-$2").match(/[\p{L}\p{N}]+/gu) ?? []).join("-").toLowerCase();

/** @type {(text: string) => string} */
const wordingOf = (text) =>
  text.length > LONGEST_WORDING
    ? ""
    : text.replace(/\s+/g, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"').toLowerCase();

/** @type {(block: Box) => Run[]} */
const runsInBlocks = perPass((block) =>
  scene()
    .boxes.slice(block.index, block.last + 1)
    .flatMap((inner) => inner.runs),
);

/** @type {(box: Box) => Run[]} */
export const runsWithin = perPass((box) =>
  runsInBlocks(box.block)
    .filter(({ owner }) => box.holds(owner))
    .sort((one, two) => (one.node.compareDocumentPosition(two.node) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1)),
);

/** @type {(box: Box) => string} */
export const fieldWords = (box) =>
  isSecretField(box.element) ? (box.element.getAttribute("placeholder") ?? "") : (fieldText(box)?.text ?? "");

/** @type {(runs: Run[]) => string} */
const wordingOfRuns = (runs) => wordingOf(runs.map(({ node }) => node.data).join(""));

/** @type {(box: Box) => string} */
const allWording = perPass((box) => wordingOf(fieldWords(box)) || wordingOfRuns(runsWithin(box)));

/** @type {(box: Box) => Run[]} */
export const ownRuns = perPass((box) => box.block.runs.filter(({ owner }) => owner === box));

/**
 * A price and its small "/month" are two layers, and often one element with another in it.
 * @type {(box: Box, text: string) => Run[]}
 */
export const runsFor = (box, text) =>
  wordingOfRuns(ownRuns(box)) === wordingOf(text) ? ownRuns(box) : runsWithin(box);

/** @type {(one: Area, two: Area) => number} */
const edgesApart = (one, two) =>
  Math.abs(one.left - two.left) +
  Math.abs(one.top - two.top) +
  Math.abs(one.right - two.right) +
  Math.abs(one.bottom - two.bottom);

/** @type {(box: Box) => string[][]} */
const slugsOn = perPass(({ element }) => [
  ...WAYS_TO_PAIR.slice(0, 3).map((name) => [slugOf(element.getAttribute(name) ?? "")]),
  [...element.classList].map(slugOf),
]);

class Matchmaker {
  /** @param {DrawnLayer[]} layers */
  constructor(layers) {
    this.layers = layers;
    /** @type {(Pairing | null)[]} */
    this.pairings = layers.map(() => null);
    /** @type {Map<Box, number[]>} */
    this.taken = new Map();
    this.boxes = scene().boxes.filter(({ style, rect }) => style.visible && rect.right > rect.left);
    this.wordings = layers.map(({ text }) => wordingOf(text ?? ""));
    for (let index = layers.length - 1; index > 0; index--) {
      const parent = layers[index].parent ?? 0;
      this.wordings[parent] = this.wordings[index] + this.wordings[parent];
    }
    // Figma names a text layer after its words, and those say nothing of an id.
    this.slugs = layers.map(({ name, text }) => (text && slugOf(text).startsWith(slugOf(name)) ? "" : slugOf(name)));
    this.allSlugs = new Set(this.slugs.filter(Boolean));
    this.allWordings = new Set(this.wordings.filter(Boolean));
    this.parents = new Set(layers.map(({ parent }) => parent));
  }

  /** @param {number} index The nearest layer around this one that has an element. */
  anchorOf(index) {
    let around = this.layers[index].parent ?? 0;
    while (around > 0 && !this.pairings[around]) around = this.layers[around].parent ?? 0;
    return around;
  }

  /**
   * Whether it lies in the element of another layer than those around this one.
   * @param {Box} box
   * @param {Box | null} scope
   */
  isElsewhere(box, scope) {
    for (let around = box.parent; around && !(scope && around.holds(scope)); around = around.parent) {
      if (this.taken.get(around)?.some((index) => this.parents.has(index))) return true;
    }
    return false;
  }

  /**
   * The best way in which this element stands for this layer, or -1.
   * @param {number} index
   * @param {Box} box
   * @param {Area} place
   */
  wayOf(index, box, place) {
    const [{ kind }, slug, wording] = [this.layers[index], this.slugs[index], this.wordings[index]];
    const way = slug ? slugsOn(box).findIndex((names) => names.includes(slug)) : -1;
    if (way >= 0 && (kind !== "text" || allWording(box))) return way;
    if (kind === "text") {
      const own = wordingOf(fieldWords(box)) || wordingOfRuns(ownRuns(box));
      if (!own) return box.runs.length > 1 && allWording(box) === wording ? 4 : -1;
      if (own === wording || allWording(box) === wording) return 4;
      if (this.allWordings.has(own) || this.allWordings.has(allWording(box))) return -1;
      const { left, top, right, bottom } = ownRuns(box).flatMap(liveInk).reduce(unite, box.rect);
      const middle = (place.top + place.bottom) / 2;
      return left < place.right && place.left < right && top < middle && middle < bottom ? 5 : -1;
    }
    if (slugsOn(box).some((names, own) => own < 3 && this.allSlugs.has(names[0]))) return -1;
    if (kind !== "group" && wording && allWording(box) === wording) return 4;
    const saysOther = allWording(box) !== wording && this.allWordings.has(allWording(box));
    return edgesApart(box.rect, place) <= SAME_PLACE_PX && !saysOther ? 5 : -1;
  }

  /** @param {number} index */
  offersFor(index) {
    const [layer, anchor] = [this.layers[index], this.anchorOf(index)];
    const scope = this.pairings[anchor]?.box ?? null;
    const [drawn, corner] = [this.layers[anchor].bounds, scope?.rect ?? { left: -scrollX, top: -scrollY }];
    const place = shifted(fromRect(layer.bounds), corner.left - drawn.x, corner.top - drawn.y);
    const slug = this.slugs[index];
    const isUnique = slug !== "" && this.slugs.indexOf(slug) === this.slugs.lastIndexOf(slug);
    return this.boxes.flatMap((box) => {
      const isInside = !scope || scope.holds(box);
      if (!isInside && !isUnique) return [];
      const way = isInside ? this.wayOf(index, box, place) : slugsOn(box).findIndex((names) => names.includes(slug));
      const isOwnName = isUnique && way < 3;
      if (way < 0 || (!isOwnName && (!isInside || this.isElsewhere(box, scope)))) return [];
      const rank = [way, Number(allWording(box) !== this.wordings[index]), edgesApart(box.rect, place)];
      // Of a wrapper and its only child, the child has the words and the wrapper has the paint.
      return [{ index, box, way, rank: [...rank, layer.kind === "text" ? -box.index : box.index] }];
    });
  }

  /**
   * An element is one layer's, but it may also hold the words of a text layer inside that.
   * @param {number} index
   * @param {Box} box
   */
  isFree(index, box) {
    const holders = this.taken.get(box) ?? [];
    return holders.length === 0 || (this.layers[index].kind === "text" && holders.at(-1) === this.anchorOf(index));
  }

  /** @param {number[]} generation The likeliest pairs go first, so that of three cards the missing one is left. */
  pair(generation) {
    const offers = generation.flatMap((index) => this.offersFor(index));
    offers.sort((one, two) => one.rank.map((own, at) => own - two.rank[at]).find(Boolean) ?? 0);
    for (const { index, box, way } of offers) {
      if (this.pairings[index] || !this.isFree(index, box)) continue;
      this.pairings[index] = { box, by: WAYS_TO_PAIR[way] };
      this.taken.set(box, [...(this.taken.get(box) ?? []), index]);
    }
  }
}

/**
 * One for each layer. The frame has none unless an element has its name: it is then the page.
 * @type {(layers: DrawnLayer[]) => (Pairing | null)[]}
 */
export function pairLayers(layers) {
  const maker = new Matchmaker(layers);
  for (const way of [0, 1, 2, 3]) {
    const isFrame = (/** @type {Box} */ box) =>
      maker.slugs[0] !== "" && slugsOn(box)[way].includes(maker.slugs[0]) && !maker.slugs.includes(maker.slugs[0], 1);
    const box = maker.pairings[0] ? null : maker.boxes.find(isFrame);
    if (box && !matches(box.element, "html,body,a")) {
      maker.pairings[0] = { box, by: WAYS_TO_PAIR[way] };
      maker.taken.set(box, [0]);
    }
  }
  for (let generation = new Set([0]); generation.size > 0; ) {
    const parents = generation;
    generation = new Set([...layers.keys()].filter((index) => parents.has(layers[index].parent ?? -1)));
    maker.pair([...generation]);
  }
  return maker.pairings;
}
