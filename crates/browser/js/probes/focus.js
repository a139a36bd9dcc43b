// The page's side of a walk with the Tab key.

import { centreOf, toRect } from "../core/area.js";
import { alphaOf } from "../core/color.js";
import { describe } from "../core/describe.js";
import { deepActiveElement, flatParent, stackAt } from "../core/tree.js";
import { finishAnimations } from "../load/still.js";

/** @type {Element | null} */
let focusedStop = null;

/** Makes the next Tab go to the first stop of the document. */
export function rewindFocus() {
  const start = document.createElement("span");
  start.tabIndex = -1;
  (document.querySelector(":modal") ?? document.body ?? document.documentElement).prepend(start);
  start.focus({ preventScroll: true });
  start.remove();
}

export function currentFocus() {
  const element = deepActiveElement();
  if (!element || element === document.body || element === document.documentElement) return null;
  focusedStop = element;
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  // The browser stops scrolling as soon as the element is in the viewport, even under a fixed bar.
  const inFront = stackAt(...centreOf(element.getBoundingClientRect()))[0];
  if (!element.contains(inFront ?? null)) element.scrollIntoView({ block: "center", behavior: "instant" });
  finishAnimations();
  const style = getComputedStyle(element);
  const isTyped = element.matches(
    "textarea,input:not([type=checkbox],[type=radio],[type=range],[type=color],[type=file],[type=image],[type=button],[type=submit],[type=reset]),:read-write",
  );
  const classes = [element, flatParent(element)].map((node) => `${node?.localName}.${node?.getAttribute("class")}`);
  return {
    element: describe(element),
    area: toRect(element.getBoundingClientRect()),
    is_frame: element.matches("iframe,frame"),
    has_caret: isTyped && alphaOf(style.caretColor) > 0,
    look: [...classes, style.outline, style.boxShadow, style.backgroundColor, style.color].join(" ").toWellFormed(),
  };
}

/** @param {boolean} focused */
export function setStopFocused(focused) {
  if (!(focusedStop instanceof HTMLElement || focusedStop instanceof SVGElement)) return;
  if (focused) focusedStop.focus({ preventScroll: true });
  else focusedStop.blur();
  finishAnimations();
}

export function endFocusWalk() {
  setStopFocused(false);
  focusedStop = null;
  window.scrollTo({ left: 0, top: 0, behavior: "instant" });
}
