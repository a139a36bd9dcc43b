// An audit of a page that someone is driving: what it disturbs is noted first, and put back afterwards.

import { endVariation } from "../conditions/variation.js";
import { forgetPlace } from "../core/describe.js";
import { dropRemembered } from "../core/memo.js";
import { foldPanes } from "../core/panes.js";
import { beginPass, dropLayoutOverrides, forgetScenes, keyScenesBy, layoutOverrideCount } from "../core/scene.js";
import { restoreScroll } from "../core/scroll.js";
import { deepActiveElement } from "../core/tree.js";
import { contains, matches } from "../core/unshadowed.js";
import { forgetAxeResults } from "../probes/axe.js";
import { paintOver } from "../probes/concealed.js";
import { endFocusWalk, TYPED_FIELD } from "../probes/focus.js";
import { unfreeze } from "../probes/freeze.js";
import { forgetOutlines } from "../probes/oddities.js";
import { coverSecretText } from "../probes/secret-text.js";
import { showCardFields } from "../probes/secrets.js";
import { endUnevenText } from "../probes/text-pixels.js";
import { undoEdits } from "../styles/edits.js";
import { focusOnText } from "../styles/focus.js";
import { switchTheme } from "../styles/themes.js";
import { forgetScrolling } from "./lazy.js";
import { bringModalsBack } from "./modals.js";
import { spareAnimations, thawAnimations } from "./still.js";

/**
 * @typedef {object} Checkpoint
 * @property {number} audit
 * @property {Map<Element, [number, number]>} offsets Of the page and the panes that are not at their start.
 * @property {Element | null} focus
 * @property {Range | null} selection
 * @property {[number | null, number | null] | null} caret In the field that has the focus.
 * @property {number} overrides
 */

/** @type {Checkpoint | null} */
let saved = null;

/** @type {(root: Document | ShadowRoot) => Element[]} */
const elementsBelow = (root) =>
  [...root.querySelectorAll("*")].flatMap((element) =>
    element.shadowRoot ? [element, ...elementsBelow(element.shadowRoot)] : element,
  );

/** @type {(element: Element) => boolean} */
const isScrolled = (element) => element.scrollLeft !== 0 || element.scrollTop !== 0;

/** @type {(element: Element | null) => HTMLInputElement | HTMLTextAreaElement | null} */
const textField = (element) =>
  (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && element.selectionStart !== null
    ? element
    : null;

const FOCUS_EVENTS = ["focus", "blur", "focusin", "focusout"];

/**
 * A field that hears of our Tab walk shows its errors, or saves itself once the audit is over.
 * @param {Event} event
 */
function hideFromField(event) {
  const field = event.composedPath()[0];
  if (!(field instanceof Element) || !matches(field, TYPED_FIELD)) return;
  // A modal takes the focus back by these events.
  const modal = [...document.querySelectorAll("[aria-modal=true]")].findLast((one) => one.checkVisibility());
  if (!modal || contains(modal, /** @type {Node} */ (event.target))) event.stopImmediatePropagation();
}

/** The page may have changed in any way since an earlier audit. */
function forgetMeasurements() {
  for (const forget of [forgetAxeResults, forgetOutlines, forgetPlace, forgetScrolling]) forget();
  keyScenesBy(null);
  forgetScenes();
  beginPass();
}

export function releaseElements() {
  forgetMeasurements();
  dropRemembered();
  // A record keeps its element alive, which would pass for the page's leak.
  const noted = globalThis.pageglassWidthChanges ?? [];
  noted.splice(0, noted.length, ...noted.filter(({ target }) => target.isConnected));
}

/** @param {number} audit Only the first call of each audit counts. */
export function saveCheckpoint(audit) {
  if (saved?.audit === audit) return;
  const [scrolled, selection] = [elementsBelow(document).filter(isScrolled), getSelection()];
  const field = textField(deepActiveElement());
  saved = {
    audit,
    offsets: new Map(scrolled.map((element) => [element, [element.scrollLeft, element.scrollTop]])),
    focus: deepActiveElement(),
    selection: selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : null,
    caret: field && [field.selectionStart, field.selectionEnd],
    overrides: layoutOverrideCount(),
  };
  forgetMeasurements();
  spareAnimations();
  for (const type of FOCUS_EVENTS) addEventListener(type, hideFromField, true);
}

/** Takes away our sheets and edits. The viewport is put back after this, and then `restoreCheckpoint` is called. */
export function undoAudit() {
  if (!saved) return;
  undoEdits();
  switchTheme(null);
  endVariation();
  endFocusWalk(true);
  focusOnText(null, []);
  endUnevenText();
  coverSecretText([]);
  paintOver([]);
  unfreeze();
  foldPanes();
  bringModalsBack();
  showCardFields();
  restoreScroll();
}

export function restoreCheckpoint() {
  if (!saved) return;
  const { offsets, focus, selection, caret, overrides } = saved;
  saved = null;
  const focused = deepActiveElement();
  if (focused !== focus) {
    if (focused instanceof HTMLElement || focused instanceof SVGElement) focused.blur();
    if (focus instanceof HTMLElement || focus instanceof SVGElement) focus.focus({ preventScroll: true });
    if (selection && !matches(focus, "input,textarea")) {
      getSelection()?.removeAllRanges();
      getSelection()?.addRange(selection);
    }
  }
  for (const type of FOCUS_EVENTS) removeEventListener(type, hideFromField, true);
  if (caret) textField(focus)?.setSelectionRange(...caret);
  dropLayoutOverrides(overrides);
  for (const element of elementsBelow(document).filter((element) => offsets.has(element) || isScrolled(element))) {
    const [left, top] = offsets.get(element) ?? [0, 0];
    element.scrollTo({ left, top, behavior: "instant" });
  }
  thawAnimations();
  forgetMeasurements();
}
