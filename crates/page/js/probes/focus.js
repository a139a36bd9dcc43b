// The page's side of a walk with the Tab key.

import { centreOf, grown, hasRoom, heightOf, intersect, toRect, viewportArea, widthOf } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { describe, elementOf } from "../core/describe.js";
import { floatingLayerOf } from "../core/layering.js";
import { IS_WEBKIT } from "../core/quirks.js";
import { beginPass, boxOf, forgetScenes, forgetScenesIfRestyled, mutations, scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { mayBeSolid } from "../core/solid.js";
import {
  deepActiveElement,
  flatClosest,
  flatContains,
  flatParent,
  leadingText,
  rootOf,
  stackAt,
} from "../core/tree.js";
import { contains, matches } from "../core/unshadowed.js";
import { isOpened, openedPart } from "../explore/opened.js";
import { askAboutClick } from "../explore/seal.js";
import { addAnimatedRoots, finishAnimations, settle } from "../load/still.js";
import { askPage, frameOfMotion, nextTimerTask } from "../load/turns.js";
import { DANGER_CLASS } from "./links.js";

/** A script that takes the focus back does so at once. A tooltip's timer need not be waited for. */
const REFOCUS_MS = 120;
export const TYPED_FIELD =
  "textarea,input:not([type=checkbox],[type=radio],[type=range],[type=color],[type=file],[type=image],[type=button],[type=submit],[type=reset]),:read-write";
const NAMED_KEY =
  /\b((?:(?:ctrl|control|alt|shift|cmd|meta) ?[+-] ?)+\w+|F\d{1,2})\b(?=([^.]{0,40}?)\b(exit|leave|escape|out of|next|move))/gi;
/** By their markup, these close what they are in. */
const CLOSER =
  "[data-dismiss],[data-bs-dismiss],[command$=close],[command=hide-popover],[popovertargetaction=hide],.btn-close,.modal-close";

/** Of the viewport's width and height. */
const MAX_BAR_SHARE = 0.6;
const MAX_NAMED_KEYS = 3;
const POPUP = "dialog,[popover],[role=menu],[role=dialog],[role=alertdialog],[aria-modal=true]";
const MAX_SLIDE_MS = 1500;
const STILL_FRAMES = 2;
const RENDERS_OF_A_RING = 3;
const IN_SIGHT = { opacityProperty: true, visibilityProperty: true };

/** A page that always has a timer due is waited for only once. */
let hasWaitedInVain = false;

/** @type {Element | null} */
let focusedStop = null;
/** @type {Element | null} Who got the focus last, since the last key. */
let lastFocused = null;
let scrollAtStop = [0, 0];
let mutationsAtLastStop = 0;
/** @type {(() => void) | null} */
let dropWalkSheet = null;
/**
 * WebKit's Tab goes round the page and never leaves it, as in a trap. This last stop stands for the outside.
 * @type {HTMLElement | null}
 */
let wayOut = null;

/** @param {FocusEvent} event */
function followFocus(event) {
  const [target] = event.composedPath();
  if (target instanceof Element && target !== wayOut) lastFocused = target;
}

function forgetPress() {
  lastFocused = null;
}

/** Returns whether the document has a bar that could hide a stop. */
export function beginFocusWalk() {
  dropWalkSheet ??= adoptSheet("*{scroll-behavior:auto!important}");
  addEventListener("focus", followFocus, true);
  if (IS_WEBKIT && window === window.top && !wayOut) {
    wayOut = Object.assign(document.createElement("span"), { tabIndex: 0 });
    Object.assign(wayOut.style, { position: "fixed", top: "0", width: "1px", height: "1px", opacity: "0" });
    document.documentElement.append(wayOut);
  }
  return scene().blocks.some((box) => floatingLayerOf(box) && mayBeSolid(box));
}

/**
 * Makes the next Tab go to the first stop of the document, or of what was just opened.
 * @param {boolean} inOpened
 */
export function rewindFocus(inOpened) {
  const [active, { first }] = [deepActiveElement(), openedPart()];
  const modal = document.querySelector(":modal");
  if (inOpened && active && isOpened(active)) return forgetPress();
  if (inOpened && first && !modal) startTabbingAt((start) => first.before(start));
  else startTabbingAt((start) => (modal ?? document.body ?? document.documentElement).prepend(start));
}

/** @param {(start: Element) => void} place */
function startTabbingAt(place) {
  const start = Object.assign(document.createElement("span"), { tabIndex: -1 });
  place(start);
  start.focus({ preventScroll: true });
  start.remove();
  forgetPress();
}

/**
 * The fixed or sticky bar that hides all of the element where the browser has scrolled it to.
 * @type {(element: Element) => Element | undefined}
 */
function barOver(element) {
  const area = intersect(grown(element.getBoundingClientRect(), -1, -1), viewportArea());
  if (!hasRoom(area)) return undefined;
  const points = [
    centreOf(area),
    [area.left, area.top],
    [area.right, area.top],
    [area.left, area.bottom],
    [area.right, area.bottom],
  ];
  let bar;
  for (const [x, y] of points) {
    const stack = stackAt(x, y);
    const own = stack.findIndex((other) => flatContains(element, other));
    const solid = stack
      .slice(0, Math.max(own, 0))
      .flatMap((other) => boxOf(other) ?? [])
      .filter(mayBeSolid);
    bar = solid.map(floatingLayerOf).find((layer) => layer && !flatContains(layer.element, element));
    // What fills the screen is a dialog or a drawer, and no bar.
    if (!bar || (heightOf(bar.rect) > innerHeight * MAX_BAR_SHARE && widthOf(bar.rect) > innerWidth * MAX_BAR_SHARE))
      return undefined;
  }
  return bar?.element;
}

/** @type {(element: Element) => boolean} Whether a bar hides it even when it is scrolled to the middle. */
function isBuried(element) {
  const [left, top] = [scrollX, scrollY];
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const bar = barOver(element);
  scrollTo({ left, top, behavior: "instant" });
  return bar !== undefined;
}

/**
 * A script gives it the focus as it opens, or so that it can pass keys on to its items. Tab alone stops at a list box or
 * a scroller, which must then show it.
 * @type {(element: Element) => boolean}
 */
const isContainer = (element) =>
  matches(element, POPUP) || (matches(element, "[tabindex^='-']") && boxOf(element)?.control?.element !== element);

/** @type {(element: Element) => Promise<void>} Ends what the browser animates, and waits for what a script moves. */
async function restOf(element) {
  const end = performance.now() + MAX_SLIDE_MS;
  const look = () => {
    finishAnimations();
    return JSON.stringify([element.getBoundingClientRect(), element.checkVisibility(IN_SIGHT)]);
  };
  for (let [before, still] = [look(), 0]; still < STILL_FRAMES && performance.now() < end; ) {
    await frameOfMotion();
    const now = look();
    still = now === before && !(askPage("timers") && !hasWaitedInVain) ? still + 1 : 0;
    before = now;
  }
  hasWaitedInVain ||= performance.now() >= end;
}

/** @type {(element: Element) => Promise<void>} A skip link or a drawer may be on its way in. */
async function arrivalOf(element) {
  for (let root = rootOf(element); root instanceof ShadowRoot; root = rootOf(root.host)) addAnimatedRoots([root]);
  finishAnimations();
  const area = element.getBoundingClientRect();
  if (!hasRoom(intersect(area, viewportArea())) || !element.checkVisibility(IN_SIGHT)) await restOf(element);
}

/** Where the last key has left the focus, once the page has answered. */
export async function landing() {
  if (askPage("timers")) await settle({ deadline_ms: REFOCUS_MS, finish: true });
  const [element, focused] = [deepActiveElement(), lastFocused];
  forgetPress();
  if (element && element === wayOut) return { stop: null, dropped: null };
  if (!element || element === document.body || element === document.documentElement) {
    const dropped = focused && describe(focused);
    // WebKit would start again from the top, and never reach the rest.
    if (focused && IS_WEBKIT) startTabbingAt((start) => focused.after(start));
    return { stop: null, dropped };
  }
  await arrivalOf(element);
  // A bar may slide away in answer to the scrolling.
  const bar = barOver(element) && (await restOf(element).then(() => barOver(element)));
  const style = getComputedStyle(element);
  const classes = [element, flatParent(element)].map((node) => `${node?.localName}.${node?.getAttribute("class")}`);
  [focusedStop, scrollAtStop] = [element, [scrollX, scrollY]];
  const stop = {
    element: describe(element),
    is_frame: matches(element, "iframe,frame"),
    has_parts: matches(element, "video,audio,embed,object") || (element.localName.includes("-") && !element.shadowRoot),
    has_caret: matches(element, TYPED_FIELD) && alphaOf(style.caretColor) > 0,
    is_opened: isOpened(element) || element === openedPart().opener,
    is_container: isContainer(element),
    bar: bar && describe(bar),
    is_buried: bar !== undefined && isBuried(element),
    appearance: [...classes, style.outline, style.boxShadow, style.backgroundColor, style.color]
      .join(" ")
      .toWellFormed(),
  };
  return { stop, dropped: null };
}

/** Brings the stop into plain view, and gives its area. */
export function showStop() {
  const element = focusedStop ?? document.documentElement;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // The browser stops scrolling as soon as the element is in the viewport, even under a fixed bar.
  const inFront = stackAt(...centreOf(element.getBoundingClientRect()))[0];
  if (!contains(element, inFront ?? null)) element.scrollIntoView({ block: "center", behavior: "instant" });
  finishAnimations();
  return toRect(element.getBoundingClientRect());
}

/** @param {boolean} focused */
export async function setStopFocused(focused) {
  putFocus(focused);
  if (!focused || !focusedStop) return;
  await arrivalOf(focusedStop);
  // A script that answers the focus may take several renders to draw its ring, as with MUI's ripple.
  if (mutations() === mutationsAtLastStop) return;
  for (let render = 0; render < RENDERS_OF_A_RING; render++) await frameOfMotion().then(nextTimerTask);
}

/** @param {boolean} focused */
function putFocus(focused) {
  if (!(focusedStop instanceof HTMLElement || focusedStop instanceof SVGElement)) return;
  if (focused) focusedStop.focus({ preventScroll: true });
  else focusedStop.blur();
  finishAnimations();
}

/** Puts things as the key left them. A menu that is open while it has focus must be open for the next Tab. */
export function leaveStop() {
  putFocus(true);
  mutationsAtLastStop = mutations();
  scrollTo({ left: scrollAtStop[0], top: scrollAtStop[1], behavior: "instant" });
  forgetPress();
}

/** The outermost box around the stop that no scrolling shows, unless the stop is only empty, or a hidden twin of what shows. */
export function closedPanel() {
  forgetScenesIfRestyled(focusedStop);
  const box = boxOf(focusedStop);
  if (!box || isSeen(box)) return null;
  const holder = box.lineage().find((above) => above !== box && hasRoom(above.rect));
  if ((matches(box.element, "input,select") || !hasRoom(box.rect)) && holder && isSeen(holder)) return null;
  const lineage = box.lineage();
  const shown = lineage.findIndex((above) => isSeen(above) || above.element === document.body);
  return describe(lineage[Math.max(shown, 1) - 1].element);
}

/** @type {(stop: Element) => boolean} */
const doesSomething = (stop) =>
  matches(stop, "button,a,[role=button],[type=button],[type=submit]") &&
  (matches(stop, `${CLOSER},form *,[popovertarget],[command]`) || askAboutClick(stop, "listens"));

/** @type {(button: Element) => string} An "×" closes a dialog, and removes a row: its title or its class tells which. */
function trapButtonLabel(button) {
  const text = leadingText(button, 60);
  const words = /\p{L}{2}/u.test(text) ? text : "";
  const told = button.getAttribute("title") || DANGER_CLASS.exec(button.getAttribute("class") ?? "")?.[1];
  return button.ariaLabel || words || told || text || button.getAttribute("value") || "";
}

/**
 * What holds these stops, whether it is a dialog, its buttons, and the keys that the page names for getting out.
 * @param {number[]} handles
 */
export function trapAround(handles) {
  const stops = handles.map(elementOf);
  let holder = stops[0];
  while (!stops.every((stop) => flatContains(holder, stop))) holder = flatParent(holder) ?? document.documentElement;
  const dialog = flatClosest(holder, "dialog,[role=dialog],[role=alertdialog],[aria-modal=true]");
  forgetScenes();
  beginPass();
  const shown = scene().textBlocks.map(({ runs }) => runs.map(({ node }) => node.data).join(""));
  const text = [...stops.map((stop) => stop.ariaLabel), ...shown].join(". ");
  return {
    holder: describe(dialog ?? (matches(holder, "body,html,main") ? stops[0] : holder)),
    is_dialog: dialog !== null,
    buttons: stops.filter(doesSomething).map((button) => ({
      node: handles[stops.indexOf(button)],
      label: trapButtonLabel(button).toWellFormed(),
      closes: matches(button, CLOSER),
    })),
    // "Ctrl+D to delete it and move on" does more than lead out.
    keys: [
      ...new Set(
        [...text.matchAll(NAMED_KEY)].filter((found) => !/\b(and|then)\b/i.test(found[2])).map(([keys]) => keys),
      ),
    ]
      .slice(0, MAX_NAMED_KEYS)
      .map((keys) => keys.replace(/ ?[+-] ?/g, "+").replace(/\+\w$/, (last) => last.toLowerCase())),
  };
}

/** @param {number} handle */
export function focusOn(handle) {
  focusedStop = elementOf(handle);
  putFocus(true);
  forgetPress();
  return deepActiveElement() === focusedStop;
}

/** @param {boolean} keepsFocus */
export function endFocusWalk(keepsFocus) {
  wayOut?.remove();
  wayOut = null;
  if (!keepsFocus) putFocus(false);
  if (!keepsFocus) scrollTo({ left: 0, top: 0, behavior: "instant" });
  removeEventListener("focus", followFocus, true);
  dropWalkSheet?.();
  [focusedStop, dropWalkSheet] = [null, null];
}
