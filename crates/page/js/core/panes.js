// In an app shell the frame is as high as the viewport, and a pane in it scrolls in the page's stead.

import { heightOf, sizeOf, viewportShare, widthOf } from "./area.js";
import { isSeen, pageScroller } from "./clip.js";
import { perPass, perScene } from "./memo.js";
import { scene } from "./scene.js";
import { hides, isOutOfFlow, px, REPLACED, scrolls } from "./style.js";
import { flatClosest } from "./tree.js";
import { animate, matches } from "./unshadowed.js";

/** @import { Box } from "./box.js" */
/** @import { Scene } from "./scene.js" */

const MIN_PANE_HEIGHT_SHARE = 0.5;
/** A narrower one is a sidebar. */
const MIN_MAIN_WIDTH_SHARE = 0.4;
/** A shell of 100vh below a bar makes the page a little taller than that. */
const MAX_SHELL_HEIGHT_SHARE = 1.3;
const MOST_OF_THE_BOXES = 0.6;
const MIN_COLUMNS_OF_A_BOARD = 3;

/** How far down the viewport a shell's pane reaches at least. */
const MIN_PANE_BOTTOM_SHARE = 0.85;
const ROUNDING_PX = 2;

const FLOATING = "dialog,[role=dialog],[role=alertdialog],[role=menu],[role=listbox],:popover-open";
const WIDE_BY_NATURE = "table,pre,code,canvas,svg,img,[role=grid],[role=table],[role=treegrid],[role=application]";

/** @type {(built: Scene) => Box[]} */
const allScrollers = perScene((built) =>
  window === window.top
    ? built.blocks.filter(
        (box) =>
          (box.element.localName === "iframe" || (box.innerPlane() === box && !REPLACED.has(box.element.localName))) &&
          !flatClosest(box.element, FLOATING),
      )
    : [],
);

/** @type {(box: Box) => boolean} */
const holdsMostBoxes = (box) => box.last - box.index >= scene().boxes.length * MOST_OF_THE_BOXES;

/**
 * Another origin's frame does not tell.
 * @type {(box: Box) => number}
 */
export function hiddenHeight({ element, style }) {
  const scroller =
    element instanceof HTMLIFrameElement
      ? element.contentDocument?.scrollingElement
      : scrolls(style.overflowY) && element;
  return scroller ? scroller.scrollHeight - scroller.clientHeight : 0;
}

/** @type {(box: Box) => boolean} */
function isShellPane(box) {
  const height = heightOf(box.rect);
  const isInView = Math.min(box.rect.right, innerWidth) - Math.max(box.rect.left, 0) > widthOf(box.rect) / 2;
  if (height < innerHeight * MIN_PANE_HEIGHT_SHARE || height > innerHeight + ROUNDING_PX || !isInView) return false;
  if (!isSeen(box) || box.inert) return false;
  const isShort = hides(scene().pageOverflow.y) || pageScroller().scrollHeight <= innerHeight * MAX_SHELL_HEIGHT_SHARE;
  return isShort || (holdsMostBoxes(box) && box.rect.bottom + scrollY >= innerHeight * MIN_PANE_BOTTOM_SHARE);
}

/** @type {(box: Box) => boolean} */
const isMainSized = (box) => widthOf(box.rect) >= innerWidth * MIN_MAIN_WIDTH_SHARE;

/**
 * The panes that have more below their fold, the largest first. None unless one of them is more than a sidebar.
 * @type {() => Box[]}
 */
export const foldedPanes = perPass(() => {
  const folded = allScrollers(scene()).filter((box) => isShellPane(box) && hiddenHeight(box) > 1);
  const outermost = folded.filter((box) => !folded.some((other) => other !== box && other.holds(box)));
  const shown = (/** @type {Box} */ box) => viewportShare(box.rect);
  return outermost.some(isMainSized) ? outermost.sort((one, other) => shown(other) - shown(one)) : [];
});

/** @returns {boolean} */
export const isAppShell = () => allScrollers(scene()).some((box) => isMainSized(box) && isShellPane(box));

/**
 * It scrolls for the sake of the one thing in it: a table, a listing or its editor, a drawing, or a board's row of columns.
 * @type {(scroller: Box) => boolean}
 */
function isOwnScroller(scroller) {
  if (/mono/i.test(scroller.computed.fontFamily) && !scroller.element.querySelector("h1,h2")) return true;
  for (let box = scroller; ; ) {
    if (matches(box.element, WIDE_BY_NATURE)) return true;
    const parts = box.children.filter((child) => !isOutOfFlow(child.style) && sizeOf(child.rect) > 0);
    if (parts.length !== 1 || box.runs.length > 0) {
      const sharesTop = (/** @type {Box} */ { rect }) => Math.abs(rect.top - parts[0].rect.top) < ROUNDING_PX;
      const snaps = scroller.computed.scrollSnapType.startsWith("x");
      return parts.length >= (snaps ? 2 : MIN_COLUMNS_OF_A_BOARD) && parts.every(sharesTop);
    }
    [box] = parts;
  }
}

/** @type {(box: Box) => boolean} */
const wrapsThePage = (box) =>
  holdsMostBoxes(box) && (matches(box.element, "main,[role=main]") || box.element.querySelector("main,h1") !== null);

/**
 * The scrollers that a visitor takes for the page, and that move sideways.
 * @returns {Box[]}
 */
export const panesTooWide = () =>
  allScrollers(scene()).filter(
    (box) =>
      scrolls(box.style.overflowX) &&
      box.element.scrollWidth - box.element.clientWidth >= 1 &&
      isMainSized(box) &&
      (isShellPane(box) || (wrapsThePage(box) && isSeen(box))) &&
      !isOwnScroller(box),
  );

/**
 * The bars that lie below the main pane in the shell. A whole picture has them below all that the pane holds.
 * @returns {Element[]}
 */
export function barsBelowPane() {
  const [main] = foldedPanes();
  const isBelow = (/** @type {Box} */ { rect }) =>
    sizeOf(rect) > 0 && rect.top >= main.rect.bottom - 1 && rect.left < main.rect.right && rect.right > main.rect.left;
  const siblings = main?.lineage().flatMap((box) => box.parent?.children ?? []) ?? [];
  return siblings.filter(isBelow).map(({ element }) => element);
}

/** @returns {number} The page's height, with all that its panes hold. */
export function wholeHeight() {
  const panes = foldedPanes();
  if (panes.length === 0) return pageScroller().scrollHeight;
  const shell = Math.max(innerHeight, ...barsBelowPane().map((bar) => bar.getBoundingClientRect().bottom + scrollY));
  const bottoms = panes.map((pane) => Math.max(shell, pane.rect.bottom + scrollY) + hiddenHeight(pane));
  return Math.max(pageScroller().scrollHeight, Math.ceil(Math.max(...bottoms)));
}

/** @type {(() => void) | null} */
let foldAgain = null;

/**
 * Shows all that the panes hold, and moves nothing in them: each pane and each box around it gets a bottom padding
 * of what was hidden, and takes it back by its margin. Animations override styles with no change to the DOM.
 * @returns {boolean} Whether this call did it.
 */
export function unfoldPanes() {
  const panes = foldAgain ? [] : foldedPanes();
  if (panes.length === 0) return false;
  /** @type {Map<Box, number>} */
  const growth = new Map();
  for (const pane of panes) {
    for (const box of pane.lineage()) growth.set(box, Math.max(growth.get(box) ?? 0, hiddenHeight(pane)));
  }
  /** @type {[Element, Keyframe][]} */
  const changes = [...growth].map(([box, extra]) => [box.element, grownStyles(box, extra)]);
  for (const bar of barsBelowPane()) changes.push([bar, { translate: `0 ${hiddenHeight(panes[0])}px` }]);
  const offsets = panes.map(({ element }) => element.scrollTop);
  const overrides = changes.map(([element, styles]) => animate(element, [styles, styles], { fill: "both" }));
  for (const pane of panes) scrollToPaneStart(pane.element);
  foldAgain = () => {
    for (const override of overrides) override.cancel();
    for (const [index, { element }] of panes.entries()) element.scrollTo({ top: offsets[index], behavior: "instant" });
  };
  return true;
}

export function foldPanes() {
  foldAgain?.();
  foldAgain = null;
}

/** @type {(box: Box, extra: number) => Keyframe} */
function grownStyles({ element, parent, computed, style }, extra) {
  if (style.inline) return {};
  if (!parent) return { minHeight: `${wholeHeight()}px` };
  // A reversed column is packed against its end, and hides what is above it. A frame shows nothing in its padding.
  const isReversed = computed.flexDirection === "column-reverse" && element.scrollHeight > element.clientHeight + 1;
  const growsInside = isReversed || element instanceof HTMLIFrameElement;
  const height = `${px(computed.height) + (computed.boxSizing === "border-box" || growsInside ? extra : 0)}px`;
  return {
    minHeight: height,
    maxHeight: height,
    paddingBottom: `${px(computed.paddingBottom) + (growsInside ? 0 : extra)}px`,
    marginBottom: `${px(computed.marginBottom) - extra}px`,
    // What is fixed is not painted beyond the viewport.
    ...(style.position === "fixed" && { position: "absolute", top: computed.top, bottom: "auto" }),
  };
}

/** @param {Element} pane A reversed column counts down from zero. */
export const scrollToPaneStart = (pane) => pane.scrollTo({ top: -pane.scrollHeight, behavior: "instant" });
