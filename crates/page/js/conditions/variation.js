// Puts this document under a condition that no browser setting brings about, and takes it away again.

import { isRightToLeft } from "../core/clip.js";
import { elementOf, selectorOf } from "../core/describe.js";
import { beginPass, forgetScenes, scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { finishAnimations } from "../load/still.js";
import { turnDark } from "./dark.js";
import { lengthenText } from "./long-text.js";

/** WCAG 1.4.12. The letters of an icon font would come apart. */
const TEXT_SPACING = `
  * { line-height: 1.5 !important; letter-spacing: 0.12em !important; word-spacing: 0.16em !important }
  p { margin-bottom: 2em !important }
  [class*=material-icons], [class*=material-symbols] { line-height: 1 !important; letter-spacing: normal !important }`;
const STILL_PX = 2;

/** @type {(() => void) | null} */
let takeBack = null;

function turnRightToLeft() {
  if (isRightToLeft() || window !== window.top) return null;
  const roots = [document.documentElement, ...document.querySelectorAll("body[dir=ltr i]")];
  const before = roots.map((root) => root.getAttribute("dir"));
  for (const root of roots) root.setAttribute("dir", "rtl");
  return () => {
    for (const [at, root] of roots.entries()) {
      const dir = before[at];
      if (dir === null) root.removeAttribute("dir");
      else root.setAttribute("dir", dir);
    }
  };
}

const spaceText = () => adoptSheet(TEXT_SPACING);

/** @type {Record<string, () => (() => void) | null>} Each gives what undoes it, unless it changes nothing. */
const WAYS = { dark: turnDark, rtl: turnRightToLeft, "long-text": lengthenText, "text-spacing": spaceText };

function restyleAll() {
  finishAnimations();
  forgetScenes();
  beginPass();
}

/** @param {string} condition */
export function vary(condition) {
  endVariation();
  takeBack = WAYS[condition]();
  restyleAll();
  return [takeBack !== null];
}

/**
 * @param {string} css
 * @returns {string | null} The first box in sight that the rules move.
 */
export function addRules(css) {
  endVariation();
  beginPass();
  const before = scene().blocks.map(({ element, rect }) => ({ element, rect }));
  takeBack = adoptSheet(css);
  restyleAll();
  const moved = before.find(({ element, rect }) => {
    const now = element.getBoundingClientRect();
    const shifts = [now.left - rect.left, now.right - rect.right, now.top - rect.top, now.bottom - rect.bottom];
    const isInSight = [now, rect].some(({ left, right }) => right > 0 && left < innerWidth);
    return isInSight && shifts.some((shift) => Math.abs(shift) > STILL_PX);
  });
  return moved ? selectorOf(moved.element) : null;
}

/** @type {(node: number, isFocused: boolean) => void} */
export function setFocused(node, isFocused) {
  const element = elementOf(node);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
  if (isFocused) element.focus(/** @type {FocusOptions} */ ({ preventScroll: true, focusVisible: true }));
  else element.blur();
  restyleAll();
}

export function endVariation() {
  if (!takeBack) return;
  takeBack();
  takeBack = null;
  restyleAll();
}
