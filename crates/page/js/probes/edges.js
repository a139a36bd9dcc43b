// The features of an edge that cuts content, and of the controls around it.

import { heightOf, isHorizontal, viewportArea, widthOf } from "../core/area.js";
import { paddingArea, pageScroller } from "../core/clip.js";
import { cuePattern } from "../core/cues.js";
import { describeInScene } from "../core/describe.js";
import { boxesIn, controllerOf, controlWords, namesOf, neighboursOf } from "../core/layering.js";
import { lookUp, perPass, perScene } from "../core/memo.js";
import { pseudosOf } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { isOutOfFlow, px, timedTransitions } from "../core/style.js";
import { tidy } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";

/** @import { Clipper, Cues, Edge, Extent, Labels, NearControl, Side } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */
/** @import { Box } from "../core/box.js" */
/** @import { Overrun } from "./crossings.js" */

/** A box as wide as the viewport wraps the page if it has either of these shares of it. */
const WRAPPER_SHARE_OF_BOXES = 0.7;
const WRAPPER_SHARE_OF_HEIGHT = 0.9;
/** The root, the body and the wrapper. */
const BOXES_AROUND_ALL = 3;
/** A carousel's name is on its window, or up to two boxes further out. */
const NAMING_BOXES = 3;
/** A neighbour that holds more is a section of its own, and no bar of buttons. */
const MAX_BOXES_OF_A_BAR = 20;
const MAX_NAMES_LENGTH = 2000;
const OPENER = "[aria-expanded]:not([aria-controls],[aria-haspopup])";
const OPEN = ".open,.opened,.is-open,.active,.is-active,.expanded,.is-expanded,.show,[open],[data-state=open]";
const COLLAPSED = "[aria-expanded=false]:not([aria-haspopup])";

/** @type {(area: Area, side: Side) => Extent} */
export const extentOf = (area, side) =>
  isHorizontal(side)
    ? { along: widthOf(area), across: heightOf(area) }
    : { along: heightOf(area), across: widthOf(area) };

/** @type {(clipper: Box | null) => Area} */
export const stageOf = (clipper) => (clipper ? paddingArea(clipper) : viewportArea());

/**
 * A wrapper around the whole page that hides overflow is the page's edge to anyone looking.
 * @type {(overrun: Overrun) => boolean}
 */
export function isAtPageEdge({ clipper, edges, side }) {
  if (!isHorizontal(side)) return false;
  if (!clipper || clipper.element === document.body) return true;
  if (edges.left > 1 || edges.right < innerWidth - 1) return false;
  return (
    clipper.last - clipper.index >= (scene().boxes.length - BOXES_AROUND_ALL) * WRAPPER_SHARE_OF_BOXES ||
    heightOf(clipper.rect) >= pageScroller().scrollHeight * WRAPPER_SHARE_OF_HEIGHT
  );
}

/** @type {(overrun: Overrun, cues: Cues) => Edge} */
export function edgeOf(overrun, cues) {
  const { content, clipper, side } = overrun;
  const owner = clipper ?? content.pin;
  const opener = owner && controllerOf(owner.element);
  return {
    owner: describeInScene(owner?.element ?? document.documentElement),
    side,
    at_page_edge: isAtPageEdge(overrun),
    stage: extentOf(stageOf(clipper), side),
    clipper: clipper && clipperOf(clipper, cues),
    is_collapsed: owner?.element.getAttribute("aria-expanded") === "false",
    opener_is_expanded: opener && opener.getAttribute("aria-expanded") === "true",
    controls: owner ? cuedControls(owner, side, cues).map((control) => nearControl(control, owner)) : [],
  };
}

/** @type {(box: Box, cues: Cues) => Clipper} */
function clipperOf(box, cues) {
  const { element, computed, rect } = box;
  const inner = paddingArea(box);
  const overlays = [...element.querySelectorAll(":scope > *"), element.nextElementSibling ?? []]
    .flat()
    .filter((near) => hasCuedName(near, cues) && getComputedStyle(near).position === "absolute");
  return {
    height: heightOf(rect),
    line_height: px(computed.lineHeight),
    room: Math.min(
      heightOf(inner) - px(computed.paddingTop) - px(computed.paddingBottom),
      widthOf(inner) - px(computed.paddingLeft) - px(computed.paddingRight),
    ),
    is_scrolled: element.scrollLeft !== 0 || element.scrollTop !== 0,
    has_fade: hasFade(box),
    transitions: timedTransitions(computed),
    is_open: isOpen(box),
    labels: markupLabels(box.lineage().slice(0, NAMING_BOXES), cues),
    overlay_names: overlays.map(tidyNames),
  };
}

/**
 * A height that a script measured and wrote fits the width at which the panel was opened.
 * @type {(box: Box) => boolean}
 */
function isOpen({ element }) {
  if (/height/.test(element.getAttribute("style") ?? "")) return false;
  const heading = element.previousElementSibling;
  const opener = controllerOf(element) ?? (matches(heading, OPENER) ? heading : heading?.querySelector(OPENER));
  if (opener?.hasAttribute("aria-expanded")) return opener.getAttribute("aria-expanded") === "true";
  const marked = heading ? [element, heading, element.parentElement] : [element];
  return marked.some((one) => matches(one, OPEN)) || matches(element, ":checked + * + *");
}

/** @type {(element: Element, cues: Cues) => boolean} */
const hasCuedName = (element, cues) => cuePattern(cues.name).test(namesOf(element));

/** @type {(element: Element) => string} */
const tidyNames = (element) => tidy(namesOf(element), MAX_NAMES_LENGTH);

/**
 * The body's classes tell of the whole page, such as that it has a slider somewhere.
 * @type {(boxes: Box[], cues: Cues) => Labels}
 */
export function markupLabels(boxes, cues) {
  const elements = boxes.map(({ element }) => element);
  const roles = elements.flatMap((element) => element.getAttribute("aria-roledescription") ?? []);
  return {
    names: elements.filter((element) => element !== document.body && hasCuedName(element, cues)).map(tidyNames),
    role_descriptions: roles.map((role) => tidy(role, MAX_NAMES_LENGTH)),
  };
}

/** @type {(box: Box) => boolean} */
export const hasFade = perPass((box) => {
  const layers = [
    ...pseudosOf(box).filter(isOutOfFlow),
    ...[...box.children, ...neighboursOf(box)].filter((other) => isOutOfFlow(other.style) && other.runs.length === 0),
  ];
  const fadesOut = /gradient\(.*(rgba\([^)]*, 0\)|\/ 0\))/;
  return box.computed.maskImage !== "none" || layers.some(({ computed }) => fadesOut.test(computed.backgroundImage));
});

/**
 * The controls in the box and right beside it, where its own buttons would be.
 * @type {(box: Box) => Box[]}
 */
function controlsAround(box) {
  const wrapper = box.parent && box.parent.children.length === 1 ? box.parent : null;
  const beside = [...neighboursOf(box), ...(wrapper ? neighboursOf(wrapper) : [])];
  const kindOf = (/** @type {Box} */ { element }) => element.getAttribute("class") ?? "";
  const isTwin = (/** @type {Box} */ other) => kindOf(box) !== "" && kindOf(other) === kindOf(box);
  const small = beside.filter((other) => other.last - other.index < MAX_BOXES_OF_A_BAR && !isTwin(other));
  const isClickable = (/** @type {Box} */ inner) =>
    inner.control === inner || matches(inner.element, "label[for],[onclick]");
  return [box, ...small].flatMap(boxesIn).filter((inner) => inner.shown && isClickable(inner));
}

/** @type {(owner: Box) => Map<boolean, Box[]>} */
const cuedByAxis = perScene(() => new Map());

/** @type {(owner: Box, side: Side, cues: Cues) => Box[]} */
const cuedControls = (owner, side, cues) =>
  lookUp(cuedByAxis(owner), isHorizontal(side), (isSideways) =>
    controlsAround(owner).filter((control) => {
      if (cuePattern(isSideways ? cues.pager : cues.revealer).test(controlWords(control))) return true;
      if (isSideways) return hasCuedName(control.element, cues);
      return !owner.holds(control) && matches(control.element, COLLAPSED);
    }),
  );

/** @type {(control: Box, owner: Box) => NearControl} */
function nearControl(control, owner) {
  const { element, rect } = control;
  const isInside = owner.holds(control);
  return {
    words: tidy(controlWords(control), MAX_NAMES_LENGTH),
    names: tidyNames(element),
    is_inside: isInside,
    follows: control.index > owner.index,
    branch: (isInside ? control.lineage(owner).at(-1)?.index : null) ?? null,
    is_out_of_flow: isOutOfFlow(control.style),
    has_target: element.hasAttribute("aria-controls"),
    is_collapsed: matches(element, COLLAPSED),
    gap: Math.max(rect.top - owner.rect.bottom, owner.rect.top - rect.bottom),
    overhang: rect.bottom - owner.rect.bottom,
  };
}
