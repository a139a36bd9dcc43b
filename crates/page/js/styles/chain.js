// The boxes that give an element its size and place: those around it, the content that will not shrink, and what
// shares their rows. Each comes with its declarations and with the rules that could take a new one.

import { hasRoom, toRect, viewportArea, widthOf } from "../core/area.js";
import { paddingArea, pageScroller } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { elementOf, handleOf, tagAndClasses } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { isReadable, linesOf } from "../core/lines.js";
import { pseudosOf } from "../core/pseudo.js";
import { beginSweepPass, boxOf } from "../core/scene.js";
import { isOutOfFlow, px, REPLACED } from "../core/style.js";
import { flatParent } from "../core/tree.js";
import { animate } from "../core/unshadowed.js";
import { declaredNames, layersOf, longhandsOf, winnersOn } from "./cascade.js";
import { tagSite } from "./kin.js";
import { elementsUnder, localSelectorOf, matchesOn, rulesOnFocus } from "./matching.js";
import { describeSuspect } from "./suspects.js";

/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Match } from "./matching.js" */

/** @typedef {{ relation: "own" | "ancestor" | "content" | "neighbour", distance: number }} Kinship */

const MAX_CONTENT = 30;
const MAX_BRANCHES = 4;
const MAX_NEIGHBOURS = 6;
const MAX_ROW_DEPTH = 5;
const MAX_MEASURED_CHILDREN = 400;
const MAX_INSPECTED = 300;
const MIN_OPAQUE = 0.9;
const ROUNDING_PX = 1;
/** Content that needs less than this share of its widest sibling is not what holds their parent open. */
const MIN_NEED_SHARE = 0.5;

/** @type {(box: Box) => Area} */
function contentArea(box) {
  const [{ left, top, right, bottom }, { computed }] = [paddingArea(box), box];
  return {
    left: left + px(computed.paddingLeft),
    top: top + px(computed.paddingTop),
    right: right - px(computed.paddingRight),
    bottom: bottom - px(computed.paddingBottom),
  };
}

/** @type {(box: Box) => Area} What its percentages are of. */
function roomOf(box) {
  const page = { ...viewportArea(), right: pageScroller().clientWidth };
  if (isOutOfFlow(box.style)) return box.container ? paddingArea(box.container) : page;
  return box.parent ? contentArea(box.parent.block) : page;
}

/** @type {(box: Box) => boolean} */
function sticksOut(box) {
  const [room, { rect, computed }] = [roomOf(box), box];
  const [left, right] = [computed.marginLeft, computed.marginRight].map((margin) => Math.min(0, px(margin)));
  return rect.right + right > room.right + ROUNDING_PX || rect.left - left < room.left - ROUNDING_PX;
}

/** @type {(box: Box) => Box[]} */
const itemsOf = (box) =>
  box.children
    .flatMap((child) => (child.style.display === "contents" ? itemsOf(child) : child))
    .filter((child) => !isOutOfFlow(child.style));

/** @type {(box: Box) => boolean} */
const makesRows = ({ style }) => /flex|grid|table/.test(style.display);

/** @type {(box: Box) => boolean} */
const isFlexRow = ({ style, computed }) => style.display.includes("flex") && computed.flexDirection.startsWith("row");

/**
 * A flex row stretches no item, and would shrink the very one whose width holds it open.
 * @type {(box: Box) => boolean}
 */
const stretchesItems = (box) =>
  box.element.clientWidth > px(box.computed.paddingLeft) + px(box.computed.paddingRight) + ROUNDING_PX &&
  !isFlexRow(box);

/**
 * With no room, all that can shrink does. What is still wide then is what held the box open.
 * @type {(outer: Box, starts: Box[]) => Map<Box, number>} The least width of each such box.
 */
function rigidContent(outer, starts) {
  const none = { width: "0px", minWidth: "0px", maxWidth: "0px" };
  const squeeze = (/** @type {Box} */ { element }) => animate(element, [none, none], { fill: "both" });
  const overrides = [squeeze(outer)];
  const needOf = (/** @type {Box} */ { element }) =>
    Math.max(element.getBoundingClientRect().width, element.scrollWidth);
  /** @type {(boxes: Box[]) => [Box, number][]} */
  const widest = (boxes) => {
    /** @type {[Box, number][]} */
    const needs = boxes.slice(0, MAX_MEASURED_CHILDREN).map((box) => [box, needOf(box)]);
    // A row whose items can shrink has collapsed, though their widths count towards its least.
    const least = { minWidth: "min-content" };
    const rows = needs.filter(([box]) => box.children.length > 0 && !REPLACED.has(box.element.localName));
    const probes = rows.map(([{ element }]) => animate(element, [least, least], { fill: "both" }));
    for (const row of rows) row[1] = Math.max(row[1], row[0].element.getBoundingClientRect().width);
    for (const [at, probe] of probes.entries()) {
      if (isFlexRow(rows[at][0])) overrides.push(probe);
      else probe.cancel();
    }
    needs.sort(([, one], [, other]) => other - one);
    return needs.filter(([, need]) => need > 0 && need >= needs[0][1] * MIN_NEED_SHARE).slice(0, MAX_BRANCHES);
  };
  /** @type {Map<Box, number>} */
  const needs = new Map();
  const pending = widest(starts);
  for (let next = pending.shift(); next && needs.size < MAX_CONTENT; next = pending.shift()) {
    needs.set(...next);
    // What it is held open by would otherwise stretch all else in it too.
    const items = REPLACED.has(next[0].element.localName) ? [] : itemsOf(next[0]);
    if (items.length > 0 && stretchesItems(next[0])) overrides.push(squeeze(next[0]));
    pending.unshift(...widest(items));
    // Deep content of the widest comes before shallow content of a narrower one.
    pending.sort(([, one], [, other]) => other - one);
  }
  for (const override of overrides) override.cancel();
  return needs;
}

/** @type {(box: Box) => Map<Box, number>} */
function needsAround(box) {
  const own = box.lineage().slice(0, box.lineage().findIndex(({ style }) => isOutOfFlow(style)) + 1 || undefined);
  const inPlane = own.filter((one) => !one.style.inline && (one === box || one.clipper === box.clipper));
  const outermost = inPlane.findLast(sticksOut) ?? box.block;
  const parent = outermost.parent?.block;
  if (!parent || isOutOfFlow(outermost.style)) return rigidContent(outermost, [outermost]);
  return rigidContent(parent, makesRows(parent) ? itemsOf(parent) : [outermost]);
}

/** @type {(box: Box) => object} */
function measure(box) {
  const { element, rect } = box;
  const lines = linesOf(box);
  const inside = boxesIn(box).slice(0, MAX_INSPECTED);
  return {
    bounds: toRect(rect),
    room: toRect(roomOf(box)),
    content: toRect(contentArea(box)),
    spill: box.style.inline
      ? [0, 0]
      : [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight],
    items: itemsOf(box)
      .filter((item) => hasRoom(item.rect))
      .slice(0, MAX_INSPECTED)
      .map((item) => widthOf(item.rect)),
    longest_line: lines.reduce((most, { ink }) => Math.max(most, widthOf(ink)), 0),
    has_words: inside.some(({ runs }) => runs.some(isReadable)),
    has_controls: inside.some((inner) => inner.control === inner || inner.element.hasAttribute("tabindex")),
    set_on_focus: isOutOfFlow(box.style) ? rulesOnFocus(element).flatMap(({ style }) => [...style]) : [],
    is_opaque: alphaOf(box.style.background) * box.opacity >= MIN_OPAQUE,
    has_floating_pseudo: pseudosOf(box).some(isOutOfFlow),
  };
}

/**
 * A part of a shorthand with var() has no value of its own, so the shorthand is named.
 * @type {(match: Match, name: string) => string}
 */
const readableName = ({ style }, name) =>
  style.getPropertyValue(name) !== ""
    ? name
    : (declaredNames(style).find((written) => written !== name && longhandsOf(written).includes(name)) ?? name);

/**
 * @param {{ nodes: number[], properties: string[], follows_content: boolean }} wanted The subject comes first.
 */
export function traceChain({ nodes, properties, follows_content: followsContent }) {
  beginSweepPass();
  /** @type {Map<Element, Kinship>} */
  const kin = new Map();
  /** @type {(element: Element, relation: Kinship["relation"], distance: number) => void} */
  const add = (element, relation, distance) => void (kin.has(element) || kin.set(element, { relation, distance }));
  // One that is not rendered has no box, and that may be the fault.
  const own = nodes.map(elementOf);
  for (const element of own) add(element, "own", 0);
  for (const element of own) {
    for (let [outer, distance] = [flatParent(element), 1]; outer; outer = flatParent(outer))
      add(outer, "ancestor", distance++);
  }
  const boxes = followsContent ? own.flatMap((element) => boxOf(element) ?? []) : [];
  const needs = new Map(boxes.slice(0, 2).flatMap((box) => [...needsAround(box)]));
  for (const { element } of needs.keys()) add(element, "content", 1);
  for (const box of boxes.slice(0, 2)) {
    for (const item of itemsOf(box).slice(0, MAX_NEIGHBOURS)) add(item.element, "neighbour", 1);
    for (const [distance, above] of box.lineage().slice(0, MAX_ROW_DEPTH).entries()) {
      const siblings = above.parent?.children ?? [];
      const first = Math.max(0, siblings.indexOf(above) - MAX_NEIGHBOURS / 2);
      for (const { element } of siblings.slice(first, first + MAX_NEIGHBOURS)) add(element, "neighbour", distance + 1);
    }
  }

  const elements = [...kin.keys()];
  const measured = elements.map((element) => {
    const box = boxOf(element);
    return box && { ...measure(box), need: needs.get(box) ?? 0, container: box.container?.element };
  });
  const namesIn = (/** @type {CSSStyleDeclaration} */ style) => {
    const set = new Set(style);
    return properties.filter((name) => set.has(name) || style.getPropertyValue(name) !== "");
  };
  const winners = winnersOn(elements, namesIn);
  /** @type {(element: Element | null | undefined) => number | null} */
  const indexOf = (element) => (element && kin.has(element) ? elements.indexOf(element) : null);
  /** @type {Map<CSSStyleDeclaration, number>} */
  const reaches = new Map();
  return elements.map((element, at) => {
    const computed = getComputedStyle(element);
    const sites = [...tagSite(element), ...matchesOn(element).filter(({ pseudo }) => !pseudo)];
    return {
      ...kin.get(element),
      ...measured[at],
      node: handleOf(element),
      tag: element.localName,
      name: tagAndClasses(element).toWellFormed(),
      selector: localSelectorOf(element),
      parent: indexOf(flatParent(element)),
      container: indexOf(measured[at]?.container),
      computed: Object.fromEntries(properties.map((name) => [name, computed.getPropertyValue(name)])),
      declared: winners[at].map(({ match, name }) => ({
        suspect: describeSuspect(match, readableName(match, name)),
        name,
        is_on_pseudo: match.pseudo !== "",
      })),
      sites: sites.map((match) => {
        if (match.rule && !reaches.has(match.style)) reaches.set(match.style, elementsUnder(match.rule).length);
        const isShared = match.rule !== null && match.rule.written !== match.selector;
        return {
          suspect: describeSuspect(match),
          reach: reaches.get(match.style) ?? 1,
          is_shared: isShared,
          is_among_utilities: match.rule !== null && layersOf(match.rule).includes("@layer utilities"),
        };
      }),
    };
  });
}
