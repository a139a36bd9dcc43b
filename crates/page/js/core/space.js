// Finds what shares a place with what, without comparing every box to every other.

import { centreOf, EVERYWHERE, hasRoom, intersect, overlaps, shifted, viewportArea } from "./area.js";
import { paddingArea, pageScroller, reachable, reachableInside } from "./clip.js";
import { textExtent } from "./lines.js";
import { perPass, perScene } from "./memo.js";
import { pseudoArea, pseudosOf } from "./pseudo.js";
import { scene } from "./scene.js";
import { hides, isOutOfFlow, scrolls } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Pseudo } from "./pseudo.js" */
/** @import { Box, Plane } from "./box.js" */
/** @import { Scene } from "./scene.js" */

/** @typedef {{ box: Box, area: Area, pseudo?: Pseudo }} Placed */

const BAND_HEIGHT = 128;
/** Anything taller is kept apart, and tried against every query. */
const MAX_BANDS = 32;

export class Space {
  /** @type {Map<Plane, { bands: Map<number, Placed[]>, tall: Placed[] }>} */
  planes = new Map();
  /** @type {Placed[]} */
  all = [];

  /**
   * @param {Plane} plane
   * @param {Placed} item
   */
  add(plane, item) {
    if (!hasRoom(item.area)) return;
    this.all.push(item);
    const index = this.planes.get(plane) ?? { bands: new Map(), tall: /** @type {Placed[]} */ ([]) };
    this.planes.set(plane, index);
    const [first, last] = bandsOf(item.area);
    if (last - first > MAX_BANDS) index.tall.push(item);
    else for (let band = first; band <= last; band++) appendTo(index.bands, band, item);
  }

  /**
   * @param {Plane} plane
   * @param {Area} area
   * @returns {Placed[]}
   */
  at(plane, area) {
    const index = this.planes.get(plane);
    if (!index) return [];
    const found = index.tall.filter((item) => overlaps(item.area, area));
    const [first, last] = bandsOf(area);
    for (let band = first; band <= last; band++) {
      for (const item of index.bands.get(band) ?? []) {
        const isFirstSighting = band === first || item.area.top >= band * BAND_HEIGHT;
        if (isFirstSighting && overlaps(item.area, area)) found.push(item);
      }
    }
    return found;
  }
}

/** @type {(area: Area) => [number, number]} */
const bandsOf = (area) => [Math.floor(area.top / BAND_HEIGHT), Math.floor(area.bottom / BAND_HEIGHT)];

/** @type {<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item) => void} */
export function appendTo(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** @type {(built: Scene) => Pseudo[]} */
const placedPseudos = perScene((built) =>
  built.boxes
    .flatMap(pseudosOf)
    .filter((pseudo) => isOutOfFlow(pseudo) || (pseudo.painted && pseudo.owner.style.display.includes("grid"))),
);

/** Every box and positioned pseudo-element that can be painted or hit. */
export const surfaces = perPass(() => {
  const space = new Space();
  for (const box of scene().blocks) {
    if (box.style.visible) space.add(box.plane, { box, area: reachable(box, box.rect) });
  }
  for (const pseudo of placedPseudos(scene())) {
    const box = pseudo.owner;
    if (!box.style.visible) continue;
    if (pseudo.position === "fixed") space.add("fixed", { box, pseudo, area: pseudoArea(pseudo) });
    else space.add(box.innerPlane(), { box, pseudo, area: reachableInside(box, pseudoArea(pseudo)) });
  }
  return space;
});

/** Every block of visible text. */
export const texts = perPass(() => {
  const space = new Space();
  for (const box of scene().textBlocks) {
    space.add(box.innerPlane(), { box, area: reachableInside(box, textExtent(box)) });
  }
  return space;
});

/**
 * How an area lies in one of the planes around it, once scrolled as near the middle as it goes.
 * @typedef {object} View
 * @property {Plane} plane
 * @property {number} dy
 * @property {Area} window What of that plane the area can show through.
 * @property {"top" | "bottom" | "both" | null} stuck The end at which the last scroll stopped short.
 */

/** @type {(plane: Box | "page") => { up: number, down: number, port: Area }} */
const scrollRoom = perPass((plane) => {
  const isPage = plane === "page";
  const element = isPage ? pageScroller() : plane.element;
  const moves = isPage ? !hides(scene().pageOverflow.y) : scrolls(plane.style.overflowY);
  const range = moves ? element.scrollHeight - element.clientHeight : 0;
  // A reversed column starts at its end, and counts down from zero.
  const reversed = !isPage && plane.computed.flexDirection === "column-reverse";
  const up = moves ? element.scrollTop + (reversed ? range : 0) : 0;
  return { up, down: range - up, port: isPage ? viewportArea() : paddingArea(plane) };
});

/**
 * The area's own plane first, then each one further out, and last the fixed layer.
 * @type {(plane: Plane, area: Area) => View[]}
 */
export function viewsOf(plane, area) {
  /** @type {View[]} */
  const views = [{ plane, dy: 0, window: EVERYWHERE, stuck: "both" }];
  for (let view = views[0]; view.plane !== "fixed"; views.push(view)) {
    const { up, down, port } = scrollRoom(view.plane);
    const wanted = centreOf(port)[1] - (centreOf(area)[1] + view.dy);
    const dy = Math.max(-down, Math.min(up, wanted));
    const stuck = up + down < 1 ? "both" : wanted > up ? "top" : wanted < -down ? "bottom" : null;
    view = {
      plane: view.plane === "page" ? "fixed" : view.plane.plane,
      dy: view.dy + dy,
      window: intersect(shifted(view.window, 0, dy), port),
      stuck: stuck === "both" && view.dy !== 0 ? view.stuck : stuck,
    };
  }
  return views;
}

/** @type {(view: View, area: Area) => Area} */
export const seenIn = (view, area) => intersect(shifted(area, 0, view.dy), view.window);
