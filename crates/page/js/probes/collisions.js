// Text on other text, and text under an opaque box.

import {
  centreOf,
  copyArea,
  encloses,
  hasRoom,
  heightOf,
  intersect,
  overlaps,
  rounded,
  shifted,
  sizeOf,
  unite,
  viewportArea,
  widthOf,
} from "../core/area.js";
import { reachableInside } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { describeInScene, frameNumber, handleOf, speakerFor } from "../core/describe.js";
import { branchesOf, isBehindModal } from "../core/layering.js";
import { clippedFill, fontSizeOf, isReadable, isSlanted, linesOf } from "../core/lines.js";
import { perPass, perScene } from "../core/memo.js";
import { boxOf } from "../core/scene.js";
import { whileInView } from "../core/scroll.js";
import { adoptSheet } from "../core/sheet.js";
import { hasClearParts, isSolidAt, mayHide } from "../core/solid.js";
import { appendTo, seenIn, surfaces, texts, viewsOf } from "../core/space.js";
import { px } from "../core/style.js";
import { leadingText, peeledStackAt, stackAt } from "../core/tree.js";
import { layersOf } from "./layers.js";

/** @import { Collision, Contact, Party, ProbeSettings } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Line } from "../core/lines.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Placed, View } from "../core/space.js" */

/** For each pair of boxes: of text with text, and again of text with a box. */
const MAX_CONTACTS_SAMPLED = 4;
/** A fixed box that takes this share of the window's height, or of its width near an end, leaves text nowhere to go. */
const MIN_BAR_SHARE = 0.6;
const MAX_BAR_INSET_PX = 24;
/** Letters are about this tall, so closer lines touch. */
const MIN_LINE_HEIGHT_EM = 0.7;
/** Tails reach the next line below this. A title is set so close on purpose, but not by a length meant for smaller text. */
const MIN_INHERITED_LINE_HEIGHT_EM = 0.8;
const TAIL_EM = 0.21;

/**
 * @typedef {object} Meeting
 * @property {Line} line
 * @property {Box} partner
 * @property {Line | null} partnerLine None when the partner is a box that may hide the line.
 * @property {Area} shared Where they meet, in the line's own plane.
 */

/** Each costs a scroll and a hit test. After the first, a pair gets only its largest of each kind tested. */
const CONTACTS_TESTED_IN_FULL = 400;
const MAX_CONTACTS_TESTED = 4000;
/** Of one contact with a picture, each about as wide as a letter or more. */
const MAX_SLICES = 6;
const MIN_SLICE_PX = 6;

/** A box this thin strikes through or underlines, and hides no letter. */
const MAX_LINE_PX = 4;

/** Says that not all text was compared. @type {Collision} */
const LEFT_OUT = { contacts: [], elements: [] };

/** @type {(settings: ProbeSettings) => Collision[]} */
export function collisions({ max_overlap_texts: most }) {
  const blocks = most === null ? texts().all : texts().all.slice(0, most);
  /** @type {Map<string, Meeting[]>} */
  const byBranches = new Map();
  for (const contact of blocks.flatMap(contactsOf)) {
    const indexes = branchesOf(contact.line.run.owner, contact.partner).map(({ index }) => index);
    appendTo(byBranches, indexes.sort((one, other) => one - other).join(), contact);
  }
  /** @type {Collision[]} */
  const reports = blocks.length < texts().all.length ? [LEFT_OUT] : [];
  let tested = 0;
  for (const contacts of byBranches.values()) {
    if (tested > MAX_CONTACTS_TESTED) return [...reports, LEFT_OUT];
    const count = tested > CONTACTS_TESTED_IN_FULL ? 1 : MAX_CONTACTS_SAMPLED;
    contacts.sort((one, other) => sizeOf(other.shared) - sizeOf(one.shared));
    // Text that runs onto a neighbour touches its box and its words. Only one of the two is seen.
    const sample = [true, false].flatMap((isText) =>
      contacts.filter((one) => !!one.partnerLine === isText).slice(0, count),
    );
    tested += sample.length;
    const real = sample.flatMap((contact) => visiblePartOf(contact) ?? []);
    const parties = new Set(real.flatMap(({ line, partner }) => [line.run.owner.element, partner.element]));
    if (real.length > 0)
      reports.push({ contacts: real.map(describeContact), elements: [...parties].map((one) => describeInScene(one)) });
  }
  return reports;
}

/** @type {(block: Box) => Line[]} */
const readableLines = perPass((block) =>
  linesOf(block)
    .filter(({ run }) => isReadable(run))
    .map(({ run, ink }) => ({ run, ink: reachableInside(block, ink) }))
    .filter(({ ink }) => hasRoom(ink)),
);

/**
 * Something fixed collides only with text that no scrolling moves clear of it.
 * @type {(view: View, box: Box) => boolean}
 */
function staysOver({ stuck, window }, box) {
  if (stuck === "both") return true;
  const bar = (box.pin ?? box).rect;
  if (heightOf(bar) >= heightOf(window) * MIN_BAR_SHARE) return true;
  return (
    stuck !== null &&
    widthOf(bar) >= widthOf(window) * MIN_BAR_SHARE &&
    Math.abs(bar[stuck] - window[stuck]) <= MAX_BAR_INSET_PX
  );
}

/** @type {(placed: Placed) => Meeting[]} */
function contactsOf({ box: block, area }) {
  const contacts = selfContacts(block);
  for (const view of viewsOf(block.innerPlane(), area)) {
    const here = seenIn(view, area);
    if (!hasRoom(here)) break;
    const isOwnPlane = view.plane === block.innerPlane();
    /** @type {(partner: Box, partnerLine: Line | null, other: Area) => void} */
    const meet = (partner, partnerLine, other) => {
      for (const line of readableLines(block)) {
        const ink = seenIn(view, line.ink);
        if (!overlaps(ink, other)) continue;
        contacts.push({ line, partner, partnerLine, shared: shifted(intersect(ink, other), 0, -view.dy) });
      }
    };
    for (const { box, area: other } of surfaces()
      .at(view.plane, here)
      .filter(({ pseudo }) => !pseudo)) {
      const isLine = Math.min(widthOf(box.rect), heightOf(box.rect)) <= MAX_LINE_PX;
      if (!box.holds(block) && !isLine && mayHide(box) && staysOver(view, box)) meet(box, null, other);
    }
    for (const { box } of texts().at(view.plane, here)) {
      if ((isOwnPlane && box.index <= block.index) || !staysOver(view, box)) continue;
      for (const other of readableLines(box)) if (overlaps(other.ink, here)) meet(other.run.owner, other, other.ink);
    }
  }
  return contacts.length > 0 && (block.inert || isBehindModal(block)) ? [] : contacts;
}

/** @type {(block: Box) => boolean} */
const hasTightLines = perScene(({ computed, parent }) => {
  const lineHeight = computed.lineHeight;
  const share = lineHeight === "normal" ? 1 : px(lineHeight) / px(computed.fontSize);
  return (
    share < MIN_LINE_HEIGHT_EM || (share < MIN_INHERITED_LINE_HEIGHT_EM && parent?.computed.lineHeight === lineHeight)
  );
});

/** @type {(line: Line) => Area} */
function withTails({ run: { node, owner }, ink }) {
  const hasTails = /[gjpqy]/.test(node.data) && owner.computed.textTransform !== "uppercase";
  return { ...ink, bottom: ink.bottom + (hasTails ? fontSizeOf(owner) * TAIL_EM : 0) };
}

/**
 * Lines of one block run into each other when its line height is far below its font size.
 * @type {(block: Box) => Meeting[]}
 */
function selfContacts(block) {
  const lines = hasTightLines(block) ? readableLines(block) : [];
  return lines.slice(1).flatMap((line, index) => {
    const above = lines[index];
    const shared = intersect(withTails(above), line.ink);
    return overlaps(withTails(above), line.ink) ? [{ line, partner: above.run.owner, partnerLine: above, shared }] : [];
  });
}

/**
 * A round picture may be clear in the middle of what it shares with a line, and still hide the words at one end.
 * @type {(contact: Meeting) => Meeting | null}
 */
function visiblePartOf(contact) {
  if (isVisibleContact(contact)) return contact;
  const { partner, partnerLine, shared } = contact;
  if (partnerLine || !hasClearParts(partner)) return null;
  const count = Math.min(MAX_SLICES, Math.floor(widthOf(shared) / MIN_SLICE_PX));
  const edge = (/** @type {number} */ at) => shared.left + (widthOf(shared) * at) / count;
  const slices = Array.from({ length: count }, (_, at) => ({ ...shared, left: edge(at), right: edge(at + 1) }));
  const hidden = slices.filter((slice) => isVisibleContact({ ...contact, shared: slice }));
  return hidden.length > 0 ? { ...contact, shared: hidden.reduce(unite) } : null;
}

/**
 * Asks the renderer what lies in front at the place of the contact.
 * @type {(contact: Meeting) => boolean}
 */
function isVisibleContact({ line, partner, partnerLine, shared }) {
  const owner = line.run.owner;
  if (partner.inert || isBehindModal(partner)) return false;
  const start = owner.block.rect;
  const locate = () => {
    const now = copyArea(owner.block.element.getBoundingClientRect());
    const scroller = owner.block.element;
    const [innerX, innerY] =
      owner.block.innerPlane() === owner.block ? [scroller.scrollLeft, scroller.scrollTop] : [0, 0];
    return shifted(shared, now.left - start.left - innerX, now.top - start.top - innerY);
  };
  const passesClicks = [owner, partner].some(({ computed }) => computed.pointerEvents === "none");
  const restore = passesClicks ? adoptSheet("*{pointer-events:auto!important}") : null;
  const stack = whileInView(owner.block.innerPlane(), locate, 0.5, () => {
    const place = intersect(locate(), viewportArea());
    const boxes = sizeOf(place) > 0 ? boxesDownTo([owner, partner], ...centreOf(place)) : [];
    return boxes.map((box) => ({ box, isSolid: isSolidAt(box, place) }));
  });
  restore?.();
  /** @type {(wanted: Box) => number} */
  const depthOf = (wanted) => stack.findIndex(({ box }) => box === wanted || box === wanted.block);
  const [textAt, partnerAt] = [depthOf(owner), depthOf(partner)];
  if (textAt < 0 || partnerAt < 0) return false;
  if (partnerLine) return !stack.slice(0, Math.max(textAt, partnerAt)).some(({ isSolid }) => isSolid);
  return partnerAt < textAt && stack[partnerAt].isSolid && !isPaintedFirst(partner, owner);
}

/** @type {(wanted: Box[], x: number, y: number) => Box[]} */
function boxesDownTo(wanted, x, y) {
  const toBoxes = (/** @type {Element[]} */ elements) => elements.flatMap((element) => boxOf(element) ?? []);
  const listed = toBoxes(stackAt(x, y));
  if (wanted.every((box) => listed.includes(box) || listed.includes(box.block))) return listed;
  const isBehindBoth = (/** @type {Element} */ element) => wanted.every((box) => boxOf(element)?.holds(box));
  return toBoxes(peeledStackAt(x, y, isBehindBoth));
}

/**
 * Chromium lists an ancestor of the text once, where its background is hit. Its text is still on top
 * of any box in the flow, which paints before all text.
 * @type {(partner: Box, owner: Box) => boolean}
 */
function isPaintedFirst(partner, owner) {
  if (!owner.block.holds(partner)) return false;
  return partner
    .lineage(owner.block)
    .every(({ style }) => style.position === "static" && !style.transformed && style.display === "block");
}

/** @type {(box: Box) => string} */
const wordsIn = perScene(({ element }) => leadingText(element, 60));

/** @type {(contact: Meeting) => Contact} */
function describeContact({ line, partner, partnerLine, shared }) {
  const owner = line.run.owner;
  const [one, other] = partnerLine ? [line.ink, partnerLine.ink] : [owner.block.rect, partner.rect];
  return {
    text: describeParty(owner, line, partner),
    partner: describeParty(partner, partnerLine, owner),
    width: rounded(widthOf(shared)),
    height: rounded(heightOf(shared)),
    glyph_height: rounded(Math.min(heightOf(line.ink), heightOf((partnerLine ?? line).ink))),
    in_one_control: owner.control !== null && owner.control === partner.control,
    has_same_words:
      wordsIn(owner) === wordsIn(partner) || line.run.node.data.trim() === partnerLine?.run.node.data.trim(),
    offset: Math.max(Math.abs(one.left - other.left), Math.abs(one.top - other.top)),
    layers: layersOf(owner, partner),
    reverse_layers: partnerLine && layersOf(partner, owner),
  };
}

/** @type {(box: Box, line: Line | null, other: Box) => Party} */
function describeParty(box, line, other) {
  const [branch] = branchesOf(box, other);
  const alpha = clippedFill(box) ? 1 : alphaOf(box.computed.getPropertyValue("-webkit-text-fill-color"));
  return {
    handle: { frame: frameNumber(), node: handleOf(box.element) },
    named: describeInScene(line ? speakerFor(box.element) : box.element),
    stays_in_block: line === null || encloses(box.block.rect, line.ink),
    font_px: fontSizeOf(box),
    alpha: alpha * box.opacity,
    aria_hidden: box.ariaHidden,
    is_blurred: box.lineage().some(({ computed }) => /blur\((?!0px)/.test(computed.filter)),
    is_slanted: isSlanted(box),
    is_placed: box.lineage(branch.parent).some(({ style }) => style.position === "absolute"),
    branch: {
      element: describeInScene(branch.element),
      words: wordsIn(branch),
      is_absolute: branch.style.position === "absolute",
      width: widthOf(branch.rect),
      corner_radius: px(branch.computed.borderTopLeftRadius),
    },
  };
}
