// Dialogs, menus and other floating layers of which a part cannot be brought into view, or which are fixed to an
// ancestor and not to the screen. Whether that is a fault, the rules decide.

import {
  beyond,
  centreOf,
  encloses,
  hasRoom,
  heightOf,
  intersect,
  isHorizontal,
  rounded,
  unite,
  viewportArea,
  widthOf,
} from "../core/area.js";
import { cameUp, isOpened } from "../core/came-up.js";
import { contentClipper, isSeen, paddingArea, pageScroller, unmasked } from "../core/clip.js";
import { describeInScene, handleOf } from "../core/describe.js";
import { boxesIn, controllerOf, floatingLayerOf, isAnimated, isLockedAway } from "../core/layering.js";
import { isReadable, linesOf, textExtent } from "../core/lines.js";
import { lookUp, perPass, perScene } from "../core/memo.js";
import { declaredKindOf, holdsContent, isPlacedByScript, panelOf } from "../core/popups.js";
import { portOf, STILL, sideLost, travelIn, travelled, travelOf, viewThrough } from "../core/reach.js";
import { scene } from "../core/scene.js";
import { clips, hides, isOutOfFlow, px, scrolls, trapIn } from "../core/style.js";
import { matches } from "../core/unshadowed.js";

/** @import { Barrier, Confinement, Overlay, Shortfall, Side } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Travel, View } from "../core/reach.js" */
/** @import { Scene } from "../core/scene.js" */

/** @typedef {{ box: Box, isText: boolean, area: Area, side: Side, px: number, by: Box | null }} Miss */

const MAX_LAYERS = 60;
const MAX_PIECES = 1500;
const MAX_LOST = 12;
const MAX_PARTS = 400;
const ROUNDING_PX = 2;
/** A scroller with this much of the screen's height, where the page stays put, serves as the page. */
const MIN_PANE_SHARE = 0.6;
const MIN_STUCK_SCREENS = 1;
const MIN_SHARE_OF_LINKS = 0.6;
/** On a lower screen, few sidebars fit. */
const MIN_SIDEBAR_SCREEN_PX = 600;

/** @type {(box: Box) => boolean} */
const sticksToPage = (box) =>
  box.style.position === "sticky" && !box.clipper && !box.pin && box.computed.top !== "auto";

/** @type {(built: Scene) => Set<Box>} */
const layersIn = perScene((built) => {
  const isLayer = (/** @type {Box} */ box) =>
    (isOutOfFlow(box.style) || sticksToPage(box)) &&
    !matches(box.element, "html,body") &&
    holdsContent(box) &&
    (box.style.position !== "absolute" || cameUp(box) || declaredKindOf(box) !== undefined) &&
    !box.element.querySelector("main") &&
    controllerOf(box.element)?.getAttribute("aria-expanded") !== "false";
  return new Set(built.blocks.filter(isLayer).slice(0, MAX_LAYERS));
});

/**
 * Its text and controls, without those of the layers in it.
 * @type {(layer: Box) => Box[]}
 */
const piecesOf = perScene((layer) => {
  const [layers, { boxes }, pieces] = [layersIn(scene()), scene(), /** @type {Box[]} */ ([])];
  for (let index = layer.index; index <= layer.last && pieces.length < MAX_PIECES; index++) {
    const box = boxes[index];
    // What is moved aside inside it, such as the next pane of a menu, waits there.
    const isApart = layers.has(box) || (box.style.transformed && !box.holds(panelOf(layer)));
    if ((box !== layer && isApart) || box.inert || box.ariaHidden || isAnimated(box)) index = box.last;
    else if (box.shown && (box.runs.some(isReadable) || isWordlessControl(box))) pieces.push(box);
  }
  return pieces;
});

/** @type {(box: Box) => boolean} */
const isWordlessControl = (box) =>
  box.control === box && !box.style.inline && boxesIn(box).every(({ runs }) => !runs.some(isReadable));

/** @type {() => Travel} */
const pageTravel = perPass(() => {
  const { x, y } = scene().pageOverflow;
  return travelOf(pageScroller(), !hides(x), !hides(y), document.body ?? document.documentElement);
});

/**
 * A sticky list of links that lets go only so far down that nobody looks for the rest of it there.
 * @type {(layer: Box) => boolean}
 */
const staysStuck = (layer) =>
  sticksToPage(layer) &&
  (layer.parent?.rect.bottom ?? 0) - layer.rect.bottom > innerHeight * MIN_STUCK_SCREENS &&
  isListOfLinks(layer) &&
  (innerHeight >= MIN_SIDEBAR_SCREEN_PX || piecesOf(layer).some(({ element }) => isOpened(element)));

/** @type {(layer: Box) => boolean} */
const isListOfLinks = perScene((layer) => {
  const runs = piecesOf(layer).flatMap((piece) => piece.runs);
  return runs.filter(({ owner }) => owner.control).length > runs.length * MIN_SHARE_OF_LINKS;
});

/**
 * What the page's own scrolling shows. What hangs from a sticky bar goes only as far as the bar does.
 * @type {(layer: Box) => Area}
 */
function screenFor(layer) {
  if (layer.pin) return viewportArea();
  const [travel, bar] = [pageTravel(), floatingLayerOf(layer)];
  if (!bar?.parent || !sticksToPage(bar)) return travelled(viewportArea(), travel);
  const atEnd = bar.parent.rect.bottom - travel.bottom - heightOf(bar.rect);
  const highest = Math.min(px(bar.computed.top), staysStuck(layer) ? Infinity : atEnd);
  return travelled(viewportArea(), { ...travel, bottom: Math.min(travel.bottom, Math.max(0, bar.rect.top - highest)) });
}

/**
 * A box around a menu that scrolls only because the menu hangs out of it is taken as it lay before that.
 * @type {(holder: Box) => Travel}
 */
const travelAround = perPass((holder) => {
  const [travel, port] = [travelIn(holder), paddingArea(holder)];
  const isPane = heightOf(port) >= innerHeight * MIN_PANE_SHARE && (holder.pin || pageTravel().bottom < ROUNDING_PX);
  const flow = holder.children.filter((child) => !isOutOfFlow(child.style)).map((child) => child.rect);
  const overflows = (/** @type {Side} */ side, /** @type {number} */ scrolled) =>
    flow.length === 0 || flow.some((area) => !hasRoom(area) || beyond(area, port, side) + scrolled > ROUNDING_PX);
  const { scrollLeft, scrollTop } = holder.element;
  const isWide = overflows("right", scrollLeft) || overflows("left", -scrollLeft);
  return {
    ...travel,
    ...(isWide ? {} : { left: scrollLeft, right: -scrollLeft }),
    ...(isPane || overflows("bottom", scrollTop) ? {} : { top: scrollTop, bottom: -scrollTop }),
  };
});

/**
 * What the panel itself hides, as with an ellipsis or a closed section, is not lost with the layer.
 * @type {(layer: Box, innermost: Box | null) => { crop: Area | null, view: View<Box> }}
 */
function sightOf(layer, innermost) {
  /** @type {Box[]} */
  const holders = [];
  for (let box = innermost; box; box = box.clipper) holders.push(box);
  const panel = panelOf(layer);
  const own = holders.filter((holder) => panel.holds(holder));
  const scroller = own.findIndex(({ style }) => scrolls(style.overflowX) || scrolls(style.overflowY));
  const hiders = scroller < 0 ? own : own.slice(0, scroller);
  const isShut = own.some((holder) => holder !== panel && !hasRoom(holder.rect));
  const travel = (/** @type {Box} */ holder) => (layer.holds(holder) ? travelIn(holder) : travelAround(holder));
  const everywhere = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  return {
    crop: isShut ? null : viewThrough(hiders, everywhere, () => STILL).area,
    view: viewThrough(holders.slice(hiders.length), screenFor(layer), travel),
  };
}

/** @type {(layer: Box) => Miss[]} */
function missesOf(layer) {
  /** @type {Map<Box | null, ReturnType<typeof sightOf>>} */
  const sights = new Map();
  const [misses, panel] = [/** @type {Miss[]} */ ([]), panelOf(layer)];
  for (const piece of piecesOf(layer)) {
    const isText = piece.runs.length > 0;
    const { crop, view } = lookUp(sights, isText ? contentClipper(piece) : piece.clipper, (own) => sightOf(layer, own));
    if (!crop || encloses(view.area, isText ? textExtent(piece) : piece.rect)) continue;
    /** @type {Map<Box, Area>} */
    const areas = new Map(isText ? [] : [[piece, piece.rect]]);
    for (const { run, ink } of isText ? linesOf(piece) : []) {
      const owner = run.owner.control ?? run.owner;
      if (isReadable(run)) areas.set(owner, unite(areas.get(owner) ?? ink, ink));
    }
    for (const [box, whole] of areas) {
      const area = unmasked(box, intersect(whole, crop));
      const side = sideLost(area, view.area);
      const [lost, by] = [beyond(area, view.area, side), view.by[side]];
      // Text for screen readers lies far outside the panel, and so does a skip link.
      const isPutAway = box.lineage(panel).some(({ style }) => isOutOfFlow(style)) && !touches(area, panel.rect);
      const isOwnDoing =
        by !== null && panel.holds(by) && scrolls(isHorizontal(side) ? by.style.overflowX : by.style.overflowY);
      if (hasRoom(area) && lost > ROUNDING_PX && !isPutAway && !isOwnDoing)
        misses.push({ box, isText, area, side, px: lost, by });
    }
  }
  return misses;
}

/** @type {(area: Area, other: Area) => boolean} */
const touches = (area, other) => hasRoom(intersect(area, other));

/** @type {(area: Area, side: Side) => number} */
const lengthOf = (area, side) => (isHorizontal(side) ? widthOf(area) : heightOf(area));

/**
 * It rests against that edge of the screen, and its own offset or transform takes it past.
 * @type {(layer: Box, side: Side) => boolean}
 */
const isParked = (layer, side) =>
  panelOf(layer)
    .lineage(layer.parent)
    .some(({ element, rect, computed, style }) => {
      const past = beyond(rect, viewportArea(), side);
      if (past <= ROUNDING_PX) return false;
      if (px(computed.getPropertyValue(`margin-${side}`)) <= ROUNDING_PX - past && px(computed[side]) === 0)
        return true;
      if (!(element instanceof HTMLElement) || style.position !== "fixed") return false;
      const start = isHorizontal(side) ? element.offsetLeft : element.offsetTop;
      const end = start + (isHorizontal(side) ? element.offsetWidth : element.offsetHeight);
      const rest = side === "left" || side === "top" ? start : end - viewportArea()[side];
      const fits = lengthOf(rect, side) <= lengthOf(viewportArea(), side) + ROUNDING_PX;
      const slides =
        /all|left|right|top|bottom|inset/.test(computed.transitionProperty) && px(computed.transitionDuration) > 0;
      return fits && (style.transformed ? Math.abs(rest) <= ROUNDING_PX : slides && past > lengthOf(rect, side) / 2);
    });

/** @type {(layer: Box, miss: Miss) => Barrier} */
function barrierOf(layer, { by, side }) {
  if (!by && side === "bottom" && staysStuck(layer)) return "stuck";
  if (!by || (layer.pin && Math.abs(beyond(portOf(by), viewportArea(), side)) <= ROUNDING_PX)) return "screen";
  return scrolls(isHorizontal(side) ? by.style.overflowX : by.style.overflowY) ? "scroller" : "hider";
}

/** @type {(layer: Box) => Shortfall[]} */
function shortfallsOf(layer) {
  /** @type {Map<string, Miss[]>} */
  const byEdge = new Map();
  for (const miss of missesOf(layer)) lookUp(byEdge, `${miss.by?.index} ${miss.side}`, () => []).push(miss);
  return [...byEdge.values()].map((misses) => {
    const [{ by, side }, shown] = [misses[0], intersect(panelOf(layer).rect, viewportArea())];
    const onScreen = intersect(misses.map(({ area }) => area).reduce(unite, shown), viewportArea());
    return {
      owner: describeInScene((by ?? layer.pin ?? layer).element),
      barrier: barrierOf(layer, misses[0]),
      side,
      px: rounded(Math.max(...misses.map((miss) => miss.px))),
      span: rounded(
        Math.max(0, lengthOf(sticksToPage(layer) ? layer.rect : onScreen, side)) / lengthOf(viewportArea(), side),
      ),
      is_parked: isParked(layer, side),
      lost: misses.slice(0, MAX_LOST).map(({ box, isText, area, px }) => ({
        content: describeInScene(box.element),
        is_text: isText,
        px: rounded(px),
        size: rounded(lengthOf(area, side)),
      })),
    };
  });
}

/** @type {(layer: Box) => Confinement | null} */
function confinementOf(layer) {
  const { container, element, rect, computed } = layer;
  if (layer.style.position !== "fixed" || !container || isPlacedByScript(element)) return null;
  const [room, screen] = [paddingArea(container), viewportArea()];
  const isLevel = (/** @type {number} */ one, /** @type {number} */ other) => Math.abs(one - other) <= ROUNDING_PX;
  const [[x, y], [roomX, roomY], [screenX, screenY]] = [rect, room, screen].map(centreOf);
  const innerRoom = element.clientHeight - px(computed.paddingTop) - px(computed.paddingBottom);
  const goesByBottom = isLevel(rect.bottom, room.bottom) || innerRoom < ROUNDING_PX;
  const transform = ["transform", "translate", "scale", "rotate"].find(
    (name) => container.computed.getPropertyValue(name) !== "none",
  );
  return {
    ancestor: describeInScene(container.element),
    property: transform ?? trapIn(container.element, container.computed) ?? "contain",
    height: rounded(heightOf(room)),
    screen_height: innerHeight,
    drift: rounded(
      Math.max(
        goesByBottom ? Math.abs(room.bottom - screen.bottom) : 0,
        isLevel(y, roomY) ? Math.abs(roomY - screenY) : 0,
        isLevel(y, roomY) && isLevel(x, roomX) ? Math.abs(roomX - screenX) : 0,
      ),
    ),
    spill: Math.max(0, ...boxesIn(layer).map(spillOf)),
    clips: clips(container.style),
  };
}

/** @type {(box: Box) => number} */
const spillOf = ({ element, style }) => (style.inline ? 0 : element.scrollHeight - element.clientHeight);

/** @returns {Overlay[]} */
export function overlays() {
  return [...layersIn(scene())].flatMap((layer) => {
    const panel = panelOf(layer);
    const [kind, wasOpened] = [sticksToPage(layer) ? undefined : declaredKindOf(layer), isOpened(panel.element)];
    const shows = isSeen(panel) || piecesOf(layer).some(isSeen);
    if (!shows && !wasOpened) return [];
    const [shortfalls, confinement] = [shortfallsOf(layer), kind || wasOpened ? confinementOf(layer) : null];
    if ((shortfalls.length === 0 && !confinement?.drift) || (!wasOpened && isLockedAway(panel))) return [];
    return {
      element: describeInScene(panel.element),
      layer: describeInScene(layer.element),
      kind: kind ?? (wasOpened && layer.style.position === "absolute" ? "menu" : "panel"),
      was_opened: wasOpened,
      parts: boxesIn(layer)
        .slice(0, MAX_PARTS)
        .map(({ element }) => handleOf(element)),
      shortfalls,
      confinement,
    };
  });
}
