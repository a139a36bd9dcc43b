// A modal that a page opens by itself hides all that is behind it. It is put aside, with the page unlocked, and later
// brought back. Nothing in it is pressed, so the page has no answer to send, in whatever language it asks.

import { centreOf, fillsViewport } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { elementOf } from "../core/describe.js";
import { boxesIn, CONSENT_NAME, controlsIn, DIALOG, isDialogOrMenu, modalVeil, namesOf } from "../core/layering.js";
import { perScene } from "../core/memo.js";
import { isAppShell } from "../core/panes.js";
import { beginPass, boxOf, forgetScenes, scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { hides, isOutOfFlow } from "../core/style.js";
import { flatContains, leadingText, rootOf, topmostElementAt } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { forgetAxeResults } from "../probes/axe.js";
import { contentAmount } from "./placeholders.js";
import { finishAnimations } from "./still.js";

/** @import { Box } from "../core/box.js" */
/** @import { Scene } from "../core/scene.js" */

const CONSENT_WORDS = /cookie|consent|gdpr|privacy|datenschutz|einwillig|confidentialit|privacidad|クッキー|куки/i;
/** One modal may lie on another, and a page may put its own up again. */
const MAX_MODAL_ROUNDS = 4;

/** @type {Map<HTMLElement, (() => void) | null>} Each layer, and how to show it again while it is hidden. */
const layersAside = new Map();
/** @type {(() => void)[]} */
const relocks = [];
let modalRounds = 0;
let areModalsBack = false;
let mutesTab = false;

/** @type {(box: Box) => number} */
const runsIn = (box) => boxesIn(box).reduce((sum, { runs }) => sum + runs.length, 0);

/** @type {(box: Box) => boolean} */
const isMutedBox = ({ element }) => element.hasAttribute("inert") || element.getAttribute("aria-hidden") === "true";

/** @type {(box: Box) => boolean} */
const floats = (box) => isOutOfFlow(box.style) || box.pin !== null;

/** @type {(built: Scene) => Box[]} */
const declaredDialogs = perScene((built) =>
  built.blocks.filter(
    (box) =>
      box.shown &&
      floats(box) &&
      (matches(box.element, DIALOG) ||
        (CONSENT_NAME.test(namesOf(box.element)) &&
          (box.element.localName === "iframe" || controlsIn(box).length > 0))),
  ),
);

/** @type {(box: Box) => boolean} */
const holdsThePage = ({ element }) =>
  element === document.body || element === document.documentElement || element.querySelector("main") !== null;

/**
 * What the page has shut off while these are open.
 * @type {(layers: Box[]) => Box[]}
 */
const mutedBeside = (layers) =>
  scene().boxes.filter(
    (box) =>
      isMutedBox(box) &&
      !layers.some((layer) => layer.holds(box)) &&
      (layers.some((layer) => box.parent?.holds(layer)) ||
        holdsThePage(box) ||
        matches(box.element, "main,header,footer,nav,[data-aria-hidden]")) &&
      boxesIn(box).some((inner) => inner.runs.length > 0 && isSeen(inner)),
  );

/** @type {(dialog: Box) => boolean} */
function blocksWithoutVeil(dialog) {
  const locksPage = hides(scene().pageOverflow.y) && !isAppShell() && dialog.pin !== null;
  return fillsViewport(dialog.rect) || locksPage || mutedBeside([dialog]).length > 0;
}

/** @returns {Box[]} The modal, its veil, and the wrappers that hold nothing else. */
function modalLayers() {
  const veil = modalVeil();
  const native = scene().roots.flatMap((root) =>
    [...root.querySelectorAll("dialog:modal")].flatMap((own) => boxOf(own) ?? []),
  );
  const declared = declaredDialogs(scene()).filter((box) => isSeen(box) && (veil || blocksWithoutVeil(box)));
  const found = [...native, ...declared];
  if (veil) {
    const named = scene().blocks.filter(
      (box) => floats(box) && isDialogOrMenu(box) && !matches(box.element, "[role=menu],[role=listbox]"),
    );
    found.push(...named, ...(holdsThePage(veil) ? [] : [veil]));
    const isInFront = (/** @type {Box} */ box) =>
      box.pin === box && isSeen(box) && flatContains(box.element, topmostElementAt(...centreOf(box.rect)));
    const hasControls = (/** @type {Box} */ box) =>
      boxesIn(box).some((inner) => inner.control || inner.element.localName === "iframe");
    if (!found.some(hasControls)) found.push(...scene().blocks.filter((box) => isInFront(box) && hasControls(box)));
  }
  // Unseen stops at both ends of the page, which send the focus back.
  const isFocusGuard = (/** @type {Box} */ box) =>
    box.pin === box &&
    !box.shown &&
    box.children.length === 0 &&
    matches(box.element, "span[tabindex='0'],div[tabindex='0']");
  if (found.length > 0) found.push(...(boxOf(document.body)?.children.filter(isFocusGuard) ?? []));
  const layers = found.filter((box) => !holdsThePage(box));
  const holdsOnlyLayers = (/** @type {Box} */ wrapper) =>
    !holdsThePage(wrapper) &&
    boxesIn(wrapper).every(
      (box) => (box.runs.length === 0 && !box.control) || layers.some((layer) => layer.holds(box)),
    );
  const widened = layers.map(
    (box) => box.lineage().findLast((above) => floats(above) && holdsOnlyLayers(above)) ?? box,
  );
  return [...new Set(widened)].filter((box) => !widened.some((other) => other !== box && other.holds(box)));
}

/** @type {(element: HTMLElement, property: string, value: string) => () => void} */
function forceStyle({ style }, property, value) {
  const before = /** @type {const} */ ([
    property,
    style.getPropertyValue(property),
    style.getPropertyPriority(property),
  ]);
  style.setProperty(property, value, "important");
  return () => style.setProperty(...before);
}

/** @type {(element: Element, name: string) => () => void} */
function dropAttribute(element, name) {
  const value = element.getAttribute(name);
  element.removeAttribute(name);
  return () => value !== null && element.setAttribute(name, value);
}

/** @param {Event} event */
const keepFromPage = (event) => event.stopImmediatePropagation();

/** @type {(layer: HTMLElement) => () => void} */
function hideLayer(layer) {
  const dialogs = [layer, ...layer.querySelectorAll("dialog")].filter((own) => own instanceof HTMLDialogElement);
  const modals = dialogs.filter((dialog) => matches(dialog, ":modal"));
  const deafness = new AbortController();
  for (const dialog of modals) {
    // The page would take its closing for an answer.
    for (const type of ["close", "toggle", "beforetoggle"]) {
      rootOf(dialog).addEventListener(type, (event) => event.target === dialog && keepFromPage(event), {
        capture: true,
        signal: deafness.signal,
      });
    }
    dialog.close();
  }
  const show = forceStyle(layer, "display", "none");
  return () => {
    show();
    deafness.abort();
    for (const dialog of modals) if (dialog.isConnected && !dialog.open) dialog.showModal();
  };
}

/**
 * Its pseudo-elements that lie over the page.
 * @type {(element: Element) => string[]}
 */
const veilsOf = (element) =>
  ["::before", "::after"].filter((pseudo) => {
    const { content, position, pointerEvents, zIndex } = getComputedStyle(element, pseudo);
    return content !== "none" && position === "fixed" && pointerEvents !== "none" && !zIndex.startsWith("-");
  });

/** @type {(element: Element, keepsOverflow: boolean) => number} */
function lockSigns(element, keepsOverflow) {
  const style = getComputedStyle(element);
  const isRoot = element === document.body || element === document.documentElement;
  return [
    isRoot && !keepsOverflow && hides(style.overflowY),
    isRoot && !keepsOverflow && style.position === "fixed",
    style.pointerEvents === "none",
    style.filter.includes("blur"),
    veilsOf(element).length > 0,
  ].filter(Boolean).length;
}

/**
 * Takes away the classes, attributes and inline styles that lock the page, so that its own rules apply again.
 * @type {(locked: HTMLElement[], keepsOverflow: boolean) => void}
 */
function unlockPage(locked, keepsOverflow) {
  const signs = () => locked.reduce((sum, element) => sum + lockSigns(element, keepsOverflow), 0);
  for (const element of locked) {
    const dropClass = (/** @type {string} */ name) => () => {
      element.classList.remove(name);
      return () => element.classList.add(name);
    };
    const marks = element.getAttributeNames().filter((name) => name.startsWith("data-"));
    const inline = ["overflow", "overflow-y", "position", "pointer-events", "filter"];
    for (const drop of [
      ...inline
        .filter((name) => element.style.getPropertyValue(name))
        .map((name) => () => forceStyle(element, name, "")),
      ...[...element.classList].map(dropClass),
      ...marks.map((name) => () => dropAttribute(element, name)),
    ]) {
      const before = signs();
      if (before === 0) return;
      const undo = drop();
      finishAnimations();
      if (signs() < before) relocks.push(undo);
      else undo();
      finishAnimations();
    }
  }
  // A sheet locks it from the start, and the answer would have overridden that.
  for (const root of locked.slice(0, 2)) {
    if (!keepsOverflow && hides(getComputedStyle(root).overflowY))
      relocks.push(forceStyle(root, "overflow", "visible"));
    if (!keepsOverflow && getComputedStyle(root).position === "fixed")
      relocks.push(forceStyle(root, "position", "static"));
    for (const veil of veilsOf(root))
      relocks.push(adoptSheet(`${root.localName}${veil}{display:none!important}`, [document]));
  }
}

function restyledByModals() {
  finishAnimations();
  forgetScenes();
  forgetAxeResults();
  beginPass();
}

/** @param {Box[]} layers */
function putAside(layers) {
  const muted = mutedBeside(layers);
  const beside = layers.flatMap((layer) => layer.lineage().flatMap((box) => box.parent?.children ?? []));
  const parts = [...new Set([...muted, ...beside])].filter((box) => !floats(box) && runsIn(box) > 0);
  for (const { element } of layers) if (element instanceof HTMLElement) layersAside.set(element, hideLayer(element));
  for (const { element } of muted) relocks.push(dropAttribute(element, "inert"), dropAttribute(element, "aria-hidden"));
  restyledByModals();
  const locked = new Set([
    document.documentElement,
    document.body,
    ...parts.slice(0, 12).map(({ element }) => element),
  ]);
  unlockPage(
    [...locked].filter((element) => element instanceof HTMLElement),
    isAppShell(),
  );
  restyledByModals();
}

/**
 * Call at the start of a pass. A layer that is no longer afloat, such as a drawer that has become a sidebar, is shown.
 * @param {boolean} mayAdd Whether to look for new ones.
 */
export function keepModalsAside(mayAdd) {
  if (areModalsBack) return;
  for (const [layer, show] of layersAside) {
    const isAfloat = matches(layer, "dialog") || isOutOfFlow(getComputedStyle(layer));
    if (isAfloat === (show !== null)) continue;
    show?.();
    layersAside.set(layer, show ? null : hideLayer(layer));
    restyledByModals();
  }
  for (let layers; mayAdd && modalRounds < MAX_MODAL_ROUNDS; modalRounds++) {
    layers = modalLayers();
    if (layers.length === 0) return;
    putAside(layers);
  }
}

/** @returns {boolean} Whether there were any. */
export function bringModalsBack() {
  if (layersAside.size === 0 || areModalsBack) return false;
  for (const relock of relocks.splice(0).reverse()) relock();
  for (const [layer, show] of layersAside) {
    show?.();
    layersAside.set(layer, null);
  }
  areModalsBack = true;
  restyledByModals();
  return true;
}

/** @type {(layers: Element[]) => boolean} */
const askForConsent = (layers) =>
  layers.some((layer) => CONSENT_WORDS.test(`${namesOf(layer)} ${leadingText(layer, 600)}`));

export function awaitsConsent() {
  beginPass();
  return !navigator.userActivation?.hasBeenActive && askForConsent(modalLayers().map(({ element }) => element));
}

/** Puts those aside that are open now. Tells what there is behind them. */
export function setModalsAside() {
  [areModalsBack, modalRounds] = [false, 0];
  beginPass();
  const known = [...layersAside].flatMap(([layer, show]) => (show ? [] : (boxOf(layer) ?? []))).filter(floats);
  if (known.length > 0) putAside(known);
  keepModalsAside(true);
  return layersAside.size === 0
    ? null
    : { asks_consent: askForConsent([...layersAside.keys()]), content_behind: contentAmount([], 100) };
}

/**
 * A modal's focus trap outlives its hiding, and would be blamed on the page behind it. From here on the page does not
 * hear of the Tab key.
 * @returns {boolean} Whether there is such a trap.
 */
export function disarmFocusTrap() {
  if (layersAside.size === 0 || mutesTab) return mutesTab;
  const press = new KeyboardEvent("keydown", { key: "Tab", keyCode: 9, bubbles: true, cancelable: true });
  mutesTab = !document.body.dispatchEvent(press);
  if (mutesTab)
    addEventListener("keydown", (event) => event.key === "Tab" && !areModalsBack && keepFromPage(event), true);
  return mutesTab;
}

/** @type {(element: Element | null) => boolean} */
export const isInModalAside = (element) => [...layersAside.keys()].some((layer) => flatContains(layer, element));

/**
 * For each handle, or for an element in a frame its selector.
 * @type {(elements: (number | string)[]) => boolean[]}
 */
export const areInModals = (elements) =>
  elements.map((named) => isInModalAside(typeof named === "number" ? elementOf(named) : document.querySelector(named)));
