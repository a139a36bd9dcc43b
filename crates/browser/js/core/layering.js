// Signs that one thing lies on another by design: dialogs, menus, banners that can be dismissed, slides.

import { centreOf, encloses, grown, intersect, overlaps, sizeOf, viewportArea } from "./area.js";
import { isSeen } from "./clip.js";
import { boxOf, perPass, perScene, scene } from "./scene.js";
import { texts } from "./space.js";
import { hasBackground, isOutOfFlow } from "./style.js";
import { leadingText, rootOf, stackAt } from "./tree.js";

/** @import { Box } from "./scene.js" */

const DIALOG = "dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]";
const POPUP = `${DIALOG},:popover-open,[role=menu],[role=listbox],[role=tooltip]`;
const POPUP_NAME = /modal|dialog|popup|popover|tooltip|toast|snackbar|dropdown|flyout|lightbox|cookie|consent/i;
const DISMISSAL =
  /^(×|✕|✖|x|ok|okay)$|\b(close|dismiss|accept|agree|allow|reject|decline|deny|got it|no thanks|not now|understand|schließen|akzeptieren|fermer|accepter|cerrar|aceptar)/i;

/** @type {(element: Element) => string} */
export const namesOf = (element) => `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;

/** @type {(box: Box) => string} */
export const controlWords = ({ element }) =>
  element.getAttribute("aria-label") || leadingText(element, 40) || element.getAttribute("title") || "";

/** @type {(box: Box) => Box[]} */
export const boxesIn = (box) => scene().boxes.slice(box.index, box.last + 1);

/** @type {(box: Box) => Box[]} */
export const controlsIn = (box) => boxesIn(box).filter((inner) => inner.control === inner);

/** @type {(element: Element) => Element | null} */
export function controllerOf(element) {
  const id = CSS.escape(element.getAttribute("id") ?? "");
  const naming = `[aria-controls~="${id}"],[data-target="#${id}"],[data-bs-target="#${id}"],[popovertarget="${id}"]`;
  return id ? rootOf(element).querySelector(naming) : null;
}

/** @type {(box: Box) => boolean} */
const isPopupItself = perScene((box) => {
  const { element } = box;
  if (!box.shown || !isOutOfFlow(box.style)) return false;
  if (element.matches(POPUP) || POPUP_NAME.test(namesOf(element))) return true;
  const opener = controllerOf(element) ?? element.previousElementSibling;
  if (opener?.getAttribute("aria-expanded") === "true" || element.parentElement?.matches("details[open]")) return true;
  const controls = controlsIn(box).filter((control) => control.shown);
  return controls.length < 12 && controls.some((control) => DISMISSAL.test(controlWords(control)));
});

/**
 * Whether anything in the box is painted. A leftover layer that only swallows clicks is not.
 * @type {(box: Box) => boolean}
 */
export const paintsAnything = perScene((box) =>
  boxesIn(box).some(
    (inner) => inner.shown && (inner.runs.length > 0 || hasBackground(inner.style) || isPicture(inner)),
  ),
);

/** @type {(box: Box) => boolean} */
export const isPicture = ({ element }) => /^(img|svg|video|canvas|iframe|embed|object)$/.test(element.localName);

/**
 * The two sibling boxes that hold `one` and `other`. Where one holds the other, it stands for itself.
 * @type {(one: Box, other: Box) => [Box, Box]}
 */
export function branchesOf(one, other) {
  /** @type {(box: Box, apart: Box) => Box} */
  const branch = (box, apart) => box.lineage().findLast((above) => !above.holds(apart)) ?? box;
  return [branch(one, other), branch(other, one)];
}

/** @type {(box: Box) => boolean} */
export const isAnimated = perScene(
  ({ element, computed }) => element.localName === "marquee" || computed.animationIterationCount.includes("infinite"),
);

/**
 * Cards or slides laid exactly on each other, so that one shows at a time.
 * @type {(under: Box, over: Box) => boolean}
 */
function isStack(under, over) {
  const shared = sizeOf(intersect(under.rect, over.rect));
  return shared >= 0.75 * Math.max(sizeOf(under.rect), sizeOf(over.rect));
}

/**
 * @param {Box} under
 * @param {Box} over
 * @param {boolean} hidesIt Whether `over` is opaque, so that nothing of `under` shows through.
 * @returns {"popup" | "stack" | "moving" | null}
 */
export function layeringOf(under, over, hidesIt) {
  const branches = branchesOf(under, over);
  const [below, above] = [under.lineage(branches[0].parent), over.lineage(branches[1].parent)];
  if (above.some((box) => isPopupItself(box) && paintsAnything(box))) return "popup";
  if ([...below, ...above].some(isAnimated)) return "moving";
  const hidesAll = hidesIt || above.some((box) => box.shown && hasBackground(box.style));
  const isTurnedAway = [...below, ...above].some((box) => box.computed.backfaceVisibility === "hidden");
  return (hidesAll || isTurnedAway) && isStack(...branches) ? "stack" : null;
}

/** @type {(box: Box) => Box | undefined} */
const topmostAt = (box) => boxOf(stackAt(...centreOf(intersect(box.rect, viewportArea())))[0]);

/**
 * A painted, fixed layer over the whole viewport, with a dialog or something to click in front.
 * @type {() => Box | undefined}
 */
const modalVeil = perPass(() => {
  const pinned = scene().blocks.filter((box) => box.pin && box.shown);
  const veil = pinned.findLast(
    (box) => encloses(grown(box.rect, 8, 8), viewportArea()) && hasBackground(box.style) && veils(box),
  );
  if (!veil) return undefined;
  const inFront = (/** @type {Box} */ box) => isSeen(box) && box.holds(topmostAt(box) ?? veil);
  const hasDialog = scene().blocks.some((box) => box.element.matches(DIALOG) && inFront(box));
  return hasDialog || scene().controls.some((box) => box.pin && inFront(box)) ? veil : undefined;
});

/**
 * Tells a veil from a fixed backdrop, which lies behind the page's text.
 * @type {(veil: Box) => boolean}
 */
function veils(veil) {
  const inView = texts().all.filter(({ box, area }) => !box.pin && overlaps(area, viewportArea()));
  return inView.slice(0, 3).some(({ box }) => isUnder(box, veil));
}

/** @type {(box: Box, veil: Box) => boolean} */
function isUnder(box, veil) {
  const stack = stackAt(...centreOf(intersect(box.rect, viewportArea())));
  const [veilAt, boxAt] = [stack.indexOf(veil.element), stack.indexOf(box.element)];
  return veilAt >= 0 && (boxAt < 0 ? box.inert : veilAt < boxAt);
}

/** @type {() => Box | undefined} */
const nativeModal = perPass(() => boxOf([...document.querySelectorAll(":modal")].pop()));

/** @type {() => Box[]} */
const declaredDialogs = perPass(() => scene().blocks.filter((box) => box.element.matches(DIALOG) && isSeen(box)));

/** @type {(pin: Box) => boolean} */
const isPinUnderVeil = perPass((pin) => {
  const veil = modalVeil();
  return veil !== undefined && !pin.holds(veil) && isUnder(pin, veil);
});

/** @type {(box: Box) => boolean} */
export function isBehindModal(box) {
  const modal = nativeModal();
  if (modal) return !modal.holds(box);
  if (!modalVeil() || declaredDialogs().some((dialog) => dialog.holds(box))) return false;
  return box.pin ? isPinUnderVeil(box.pin) : true;
}
