// Text and controls beyond an edge that does not scroll.

import { beyond, encloses, hasRoom, heightOf, intersect, isHorizontal, rounded, SIDES, widthOf } from "../core/area.js";
import {
  contentClipper,
  isSeen,
  limitsFrom,
  pageScroller,
  reachable,
  reachableInside,
  unmasked,
} from "../core/clip.js";
import { describe, speakerFor } from "../core/describe.js";
import { boxesIn, isBehindModal, isPicture } from "../core/layering.js";
import { hasWords, isReadable, linesOf, textExtent } from "../core/lines.js";
import { perScene } from "../core/memo.js";
import { scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { isOutOfFlow, px } from "../core/style.js";
import { matches } from "../core/unshadowed.js";
import { intentOf } from "./intent.js";

/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */
/** @import { Crossing } from "./intent.js" */

/** A list of truncated names would otherwise be described row by row at every width. */
const MAX_INTENDED = 5;
const MAX_CUTS = 200;
/** A field's own padding and border can go without any loss. */
const CONTROL_SLACK_PX = 4;

/** With this much of it left, a picture or an icon can still be made out and clicked. */
const USABLE_PX = 24;

/** @type {(box: Box) => boolean} */
const isField = ({ element }) => /^(input|select|textarea)$/.test(element.localName);

/**
 * A chart or an embedded page. One that is out of the flow is a backdrop, and cropped on purpose. A canvas that a
 * script sizes may hold a width measured in the middle of a resize, which no visitor at this width would get.
 * @type {(box: Box) => boolean}
 */
const isEmbed = (box) =>
  matches(box.element, "iframe,canvas:not([style*=width])") &&
  !box.lineage(box.clipper).some(({ style }) => isOutOfFlow(style));

/**
 * What can be lost although it has no text to measure.
 * @type {(built: Scene) => Box[]}
 */
const wordlessContent = perScene((built) =>
  built.boxes
    .filter((box) => box.shown && (box.control === box || (isPicture(box) && isEmbed(box))))
    .filter((box) =>
      box.style.inline
        ? !hasWords(box.element.textContent ?? "")
        : boxesIn(box).every(({ runs }) => !runs.some(isReadable)),
    ),
);

export function cuts() {
  /** @type {Map<Box, Crossing[]>} */
  const byPlace = new Map();
  for (const crossing of allCrossings()) {
    appendTo(byPlace, isAtPageEdge(crossing) || !crossing.clipper ? carrierOf(crossing) : crossing.clipper, crossing);
  }
  const reports = [];
  let intended = 0;
  for (const crossings of byPlace.values()) {
    if (reports.length >= MAX_CUTS) break;
    const judged = crossings.slice(0, 60).map((crossing) => ({ ...crossing, intent: intentOf(crossing) }));
    const lost = judged.filter(({ intent }) => !intent);
    if (lost.length === 0 && intended++ >= MAX_INTENDED) continue;
    const first = lost.find(({ whole }) => !whole) ?? lost[0] ?? judged[0];
    const others = new Set(lost.map(({ content }) => content).filter((box) => box !== first.content));
    reports.push({
      content: describe(speakerFor(first.content.element)),
      clipper: describe((first.clipper ?? first.content.pin)?.element ?? document.documentElement),
      carrier: describe(carrierOf(first).element),
      others: [...others].slice(0, 6).map((box) => describe(speakerFor(box.element))),
      side: first.side,
      px: rounded(Math.max(first.px, ...lost.filter(({ side }) => side === first.side).map(({ px }) => px))),
      whole: first.whole,
      at_page_edge: isAtPageEdge(first),
      is_one_line:
        first.clipper !== null && Math.abs(heightOf(first.clipper.rect) - px(first.clipper.computed.lineHeight)) < 1,
      intent: first.intent,
    });
  }
  return reports;
}

/** @returns {Crossing[]} */
function allCrossings() {
  /** @type {Crossing[]} */
  const found = [];
  for (const block of scene().textBlocks) {
    const extent = textExtent(block);
    if (encloses(reachableInside(block, extent), extent) || isBehindModal(block)) continue;
    /** @type {Map<Box, Area[]>} */
    const inkByOwner = new Map();
    for (const { run, ink } of linesOf(block)) if (isReadable(run)) appendTo(inkByOwner, run.owner, ink);
    for (const [owner, areas] of inkByOwner) found.push(...crossingsOf(owner, contentClipper(block), areas, 1));
  }
  for (const box of wordlessContent(scene())) {
    if (encloses(reachable(box, box.rect), box.rect) || isBehindModal(box)) continue;
    const face = boxesIn(box).find((inner) => isPicture(inner) && inner.shown && hasRoom(inner.rect))?.rect ?? box.rect;
    const crossings = crossingsOf(box, box.clipper, [face], isEmbed(box) ? USABLE_PX : CONTROL_SLACK_PX);
    const isSpoilt = (/** @type {Crossing} */ { side, px }) => {
      const size = isHorizontal(side) ? widthOf(face) : heightOf(face);
      if (isEmbed(box)) return isHorizontal(side);
      if (isField(box)) return px > size / 3 || box.computed.borderStyle !== "none";
      return size - px < Math.min(USABLE_PX, size * 0.7);
    };
    found.push(...crossings.filter(isSpoilt));
  }
  return found;
}

/**
 * Follows the areas outwards, and notes each edge that takes more than `slack` from them.
 * @type {(content: Box, clipper: Box | null, areas: Area[], slack: number) => Crossing[]}
 */
function crossingsOf(content, innermost, areas, slack) {
  const crossings = [];
  let left = areas.filter((area) => hasRoom(unmasked(content, area)));
  for (const { clipper, edges } of limitsFrom(innermost, content.pin !== null)) {
    if (left.length === 0) break;
    const kept = left.map((area) => intersect(area, edges)).filter(hasRoom);
    const losses = SIDES.map((side) => ({
      side,
      px: left.reduce((most, area) => Math.max(most, beyond(area, edges, side)), 0),
    }));
    const { side, px } = losses.reduce((one, other) => (other.px > one.px ? other : one));
    // A clipper that is out of sight itself is a closed panel, or screen-reader text.
    if (px > slack && (!clipper || isSeen(clipper))) {
      crossings.push({ content, clipper, edges, side, px, whole: kept.length === 0 });
    }
    left = kept;
  }
  return crossings;
}

/**
 * A wrapper around the whole page that hides overflow is the page's edge to anyone looking.
 * @type {(crossing: Crossing) => boolean}
 */
function isAtPageEdge({ clipper, edges, side }) {
  if (!isHorizontal(side)) return false;
  if (!clipper || clipper.element === document.body) return true;
  const spansViewport = edges.left <= 1 && edges.right >= innerWidth - 1;
  const wrapsPage = clipper.last - clipper.index >= (scene().boxes.length - 3) * 0.7;
  return spansViewport && (wrapsPage || heightOf(clipper.rect) >= pageScroller().scrollHeight * 0.9);
}

/** @type {(crossing: Crossing) => Box} */
function carrierOf({ content, clipper, edges, side }) {
  const lineage = content
    .lineage(clipper)
    .filter(({ parent }) => parent && parent.element !== document.documentElement);
  const carrier = lineage.findLast((box) => beyond(box.rect, edges, side) > 1) ?? content;
  const row = carrier.parent?.block;
  const isItem = /flex|grid/.test(row?.style.display ?? "") || carrier.style.display.startsWith("inline");
  const isBeside = (/** @type {Box} */ { rect }) => rect.top < carrier.rect.bottom && carrier.rect.top < rect.bottom;
  const isOneOfRow =
    row && row !== clipper && isItem && row.element !== document.body && row.children.filter(isBeside).length > 2;
  return isOneOfRow && carrier.style.position !== "fixed" ? row : carrier;
}
