// Recognises what lies over a page: dialogs, menus, banners that can be dismissed, and a modal's veil.

import { centreOf, encloses, grown, intersect, overlaps, viewportArea, viewportShare } from "./area.js";
import { cameUp } from "./came-up.js";
import { isSeen } from "./clip.js";
import { perPass, perScene } from "./memo.js";
import { boxOf, scene } from "./scene.js";
import { surfaces, texts } from "./space.js";
import { hasBackground, hides, isOutOfFlow } from "./style.js";
import { leadingText, rootOf, stackAt } from "./tree.js";
import { matches } from "./unshadowed.js";

/** @import { Box } from "./box.js" */

/** How many siblings on either side are a box's neighbours. */
const NEIGHBOURS = 2;
/** With more, it is a panel of the page that happens to have a close button. */
const MAX_CONTROLS_OF_A_BANNER = 11;
/** A dialog is among the first boxes of its wrapper. */
const MAX_BOXES_BEFORE_DIALOG = 8;
/** A veil may leave out a scrollbar or the body's margin. */
const VEIL_SLACK_PX = 8;
/** Of the viewport, for a layer that does not say that it is open. */
const MIN_SHEET_SHARE = 0.5;
const TEXTS_TESTED_UNDER_VEIL = 3;

export const DIALOG = "dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]";
const POPUP = `${DIALOG},:popover-open,[role=menu],[role=listbox],[role=tooltip]`;
const POPUP_NAME = /modal|dialog|popup|popover|tooltip|toast|snackbar|dropdown|flyout|lightbox|suggest|autocomplete/i;
export const CONSENT_NAME = /cookie|consent|gdpr/i;
const DISMISSAL = new RegExp(
  [
    "^[×✕✖✗x]$",
    "^(ok|okay|got it|no,? thanks|not now|maybe later|schließen|fermer|cerrar)\\b",
    "^(close|dismiss|hide)\\W*$",
    "^(close|dismiss|hide) .*(banner|bar|dialog|message|notice|notification|popup|modal|menu|window|panel|alert|chat)",
    "^(i )?(accept|agree|allow|reject|decline|deny|understand)\\b",
    "\\b(akzeptieren|accepter|aceptar)\\b",
  ].join("|"),
  "i",
);

/** @type {(element: Element) => string} */
export const namesOf = (element) => `${element.getAttribute("id") ?? ""} ${element.getAttribute("class") ?? ""}`;

/** @type {(box: Box) => string} */
export const controlWords = perScene(
  ({ element }) =>
    element.getAttribute("aria-label") ||
    leadingText(element, 40) ||
    element.getAttribute("title") ||
    (matches(element, "[type=button],[type=submit]") && element.getAttribute("value")) ||
    "",
);

/** @type {(box: Box) => Box[]} */
export const boxesIn = (box) => scene().boxes.slice(box.index, box.last + 1);

/** @type {(box: Box) => Box[]} */
export const controlsIn = (box) => boxesIn(box).filter((inner) => inner.control === inner);

/** @type {(element: Element) => Element | null} */
export const controllerOf = perPass((element) => {
  const id = CSS.escape(element.getAttribute("id") ?? "");
  const naming = `[aria-controls~="${id}"],[data-target="#${id}"],[data-bs-target="#${id}"],[popovertarget="${id}"]`;
  return id ? rootOf(element).querySelector(naming) : null;
});

/** @type {(box: Box) => Box[]} */
export function neighboursOf(box) {
  const siblings = box.parent?.children ?? [];
  const at = siblings.indexOf(box);
  return siblings.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1).filter((other) => other !== box);
}

/** @type {(box: Box) => boolean} */
export const showsContent = perScene((box) =>
  boxesIn(box).some((inner) => inner.shown && (inner.runs.length > 0 || inner.control === inner || isPicture(inner))),
);

/** @type {(control: Box) => boolean} */
const dismisses = (control) =>
  DISMISSAL.test(controlWords(control)) || /(\b|_)(close|dismiss)(\b|_)/i.test(namesOf(control.element));

/**
 * Something that opened over the page and goes away again. An empty backdrop is none, whatever its name.
 * @type {(box: Box) => boolean}
 */
export const isPopup = perScene((box) => {
  const { element } = box;
  if (!box.shown || !isOutOfFlow(box.style) || !showsContent(box)) return false;
  if (matches(element, POPUP) || POPUP_NAME.test(namesOf(element))) return true;
  if (cameUp(box) && boxesIn(box).some(({ style }) => hasBackground(style))) return true;
  const opener = controllerOf(element) ?? element.previousElementSibling;
  if (opener?.getAttribute("aria-expanded") === "true" || matches(element.parentElement, "details[open]")) return true;
  const controls = controlsIn(box).filter((control) => control.shown);
  if (
    CONSENT_NAME.test(namesOf(element)) &&
    controls.some(({ element }) => matches(element, "button,input,[role=button],[href='#']"))
  )
    return true;
  return controls.length <= MAX_CONTROLS_OF_A_BANNER && controls.some(dismisses);
});

/**
 * A popup that may rightly take every click around it, as a toast or a banner may not.
 * @type {(box: Box) => boolean}
 */
export const isDialogOrMenu = (box) =>
  (matches(box.element, `${DIALOG},[role=menu],[role=listbox]`) ||
    /modal|dialog|popup|lightbox/i.test(namesOf(box.element))) &&
  showsContent(box) &&
  isSeen(box);

/**
 * The layer that catches the clicks beside an open dialog or menu.
 * @type {(box: Box) => boolean}
 */
export const isScrim = (box) =>
  isOutOfFlow(box.style) &&
  [box, ...neighboursOf(box)].some(
    (near) => isOutOfFlow(near.style) && boxesIn(near).slice(0, MAX_BOXES_BEFORE_DIALOG).some(isDialogOrMenu),
  );

/**
 * The fixed or sticky box that it floats over the page with.
 * @type {(box: Box) => Box | null}
 */
export const floatingLayerOf = perScene((box) =>
  /^(fixed|sticky)$/.test(box.style.position) ? box : box.parent && floatingLayerOf(box.parent),
);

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
export const isPicture = ({ element }) => /^(img|svg|video|canvas|i?frame|embed|object)$/.test(element.localName);

/**
 * The two sibling boxes that hold `one` and `other`. Where one holds the other, it stands for itself.
 * @type {(one: Box, other: Box) => [Box, Box]}
 */
export function branchesOf(one, other) {
  /** @type {(box: Box, apart: Box) => Box} */
  const branch = (box, apart) => box.lineage().findLast((above) => !above.holds(apart)) ?? box;
  return [branch(one, other), branch(other, one)];
}

/**
 * It moves for ever, as a ticker does. A pulsing colour is no reason to be out of place.
 * @type {(box: Box) => boolean}
 */
export const isAnimated = perScene(({ element, computed }) => {
  if (!computed.animationIterationCount.includes("infinite")) return element.localName === "marquee";
  const frames = element
    .getAnimations()
    .flatMap(({ effect }) => (effect instanceof KeyframeEffect ? effect.getKeyframes() : []));
  return frames
    .flatMap(Object.keys)
    .some((name) => /^(transform|translate|left|right|top|bottom|margin|width|opacity|textIndent)/.test(name));
});

/** @type {(box: Box) => Box | undefined} */
const topmostAt = (box) => boxOf(stackAt(...centreOf(intersect(box.rect, viewportArea())))[0]);

/**
 * A painted layer over the whole viewport, with a dialog or something to click in front.
 * @type {() => Box | undefined}
 */
export const modalVeil = perPass(() => {
  const veil = surfaces().all.findLast(({ box, area, pseudo }) => {
    if (!encloses(grown(area, VEIL_SLACK_PX, VEIL_SLACK_PX), viewportArea()) || !box.shown) return false;
    const isPainted = pseudo ? pseudo.painted : hasBackground(box.style) || box.computed.backdropFilter !== "none";
    const floats = pseudo ? pseudo.position === "fixed" : box.pin !== null || isScrim(box);
    return isPainted && floats && veils(box, pseudo !== undefined);
  })?.box;
  if (!veil) return undefined;
  const inFront = (/** @type {Box} */ box) => isSeen(box) && box.holds(topmostAt(box) ?? veil);
  const hasDialog = scene().blocks.some(
    (box) => isDialogOrMenu(box) && (isOutOfFlow(box.style) || box.pin) && inFront(box),
  );
  const frames = scene().blocks.filter(({ element }) => element.localName === "iframe");
  return hasDialog || [...scene().controls, ...frames].some((box) => box.pin && inFront(box)) ? veil : undefined;
});

/**
 * Tells a veil from a fixed backdrop, which lies behind the page's text.
 * @type {(veil: Box, isPseudo: boolean) => boolean}
 */
function veils(veil, isPseudo) {
  const inView = texts().all.filter(
    ({ box, area }) => (isPseudo || !veil.holds(box)) && overlaps(area, viewportArea()),
  );
  const inFlow = inView.filter(({ box }) => !box.pin);
  return (inFlow.length > 0 ? inFlow : inView).slice(0, TEXTS_TESTED_UNDER_VEIL).some(({ box }) => isUnder(box, veil));
}

/** @type {(box: Box, veil: Box) => boolean} */
function isUnder(box, veil) {
  const stack = stackAt(...centreOf(intersect(box.rect, viewportArea())));
  const [veilAt, boxAt] = [stack.indexOf(veil.element), stack.indexOf(box.element)];
  return veilAt >= 0 && (boxAt < 0 ? box.inert || box.computed.pointerEvents === "none" : veilAt < boxAt);
}

/** @type {() => Box | undefined} */
const nativeModal = perPass(() => boxOf([...document.querySelectorAll(":modal")].pop()));

/** @type {(layer: Box) => boolean} */
const isLayerUnderVeil = perPass((layer) => {
  const veil = modalVeil();
  if (!veil || layer.holds(veil)) return false;
  return isUnder(layer, veil) || (layer.pin === null && !overlaps(layer.rect, viewportArea()));
});

/**
 * The box that would lift it above a veil.
 * @type {(box: Box) => Box | null}
 */
const liftedLayerOf = perScene((box) => {
  const isLifted = box.pin === box || isPopup(box) || matches(box.element, DIALOG);
  return isLifted ? box : box.parent && liftedLayerOf(box.parent);
});

/** @type {(box: Box) => boolean} */
export function isBehindModal(box) {
  const modal = nativeModal();
  if (modal) return !modal.holds(box);
  if (!modalVeil()) return false;
  const layer = liftedLayerOf(box);
  return layer ? isLayerUnderVeil(layer) : true;
}

/**
 * The open menu or drawer for whose sake the page does not scroll, where it has no veil.
 * @type {() => Box | undefined}
 */
const lockingLayer = perPass(() => {
  if (!hides(scene().pageOverflow.y) && boxOf(document.body)?.style.position !== "fixed") return undefined;
  return scene().blocks.findLast((box) => {
    const { element } = box;
    if (!box.shown || !isOutOfFlow(box.style) || matches(element, "html,body") || !isSeen(box)) return false;
    const saysSo = controllerOf(element)?.getAttribute("aria-expanded") === "true" || isDialogOrMenu(box);
    if (!saysSo && viewportShare(box.rect) < MIN_SHEET_SHARE) return false;
    if (element.querySelector("main") || controlsIn(box).length === 0) return false;
    // An app shell's sidebar may be expanded too, but the page keeps clear of it.
    return box.holds(topmostAt(box) ?? box) && liesOverText(box);
  });
});

/** @type {(layer: Box) => boolean} */
const liesOverText = (layer) =>
  texts().all.some(({ box, area }) => !layer.holds(box) && overlaps(area, intersect(layer.rect, viewportArea())));

/**
 * It is in the page behind something open, and can be scrolled to again once that closes.
 * @type {(box: Box) => boolean}
 */
export const isLockedAway = (box) => isBehindModal(box) || lockingLayer()?.holds(box) === false;
