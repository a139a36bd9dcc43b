// The controls by which a page says that it has more to show.

import { isSeen } from "../core/clip.js";
import { describe, pathTo } from "../core/describe.js";
import { controlsIn, controlWords, isBehindModal, namesOf } from "../core/layering.js";
import { boxOf, scene } from "../core/scene.js";
import { flatClosest, rootOf, tidy } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";
import { isDisabled } from "../drive/semantics.js";
import { asksToConfirm, DANGER_CLASS, NAMES_A_METHOD } from "../probes/links.js";
import { isOpened } from "./opened.js";
import { askAboutClick } from "./seal.js";

/** @import { Box } from "../core/box.js" */

const MAX_OPENERS = 100;
const POPUP_OPENER = "[aria-haspopup]:not([aria-haspopup=false],[aria-haspopup=''])";
const toggling = (/** @type {string} */ kinds) =>
  kinds.split(" ").flatMap((kind) => [`[data-toggle=${kind}]`, `[data-bs-toggle=${kind}]`]);
const DECLARED_OPENER = [
  POPUP_OPENER,
  "[aria-expanded=false],[role=tab],details:not([open]) > summary",
  "[popovertarget]:not([popovertargetaction=hide]),[command^=show],[command^=toggle]",
  "[onclick*=showModal],[onclick*=Popover]",
  ...toggling("dropdown modal collapse tab pill list offcanvas popover"),
].join();
const SLOTTED_TRIGGER = "[slot=trigger],[slot=invoker]";
const PLAIN_OPENER = "summary,[role=tab],[popovertarget],[command],[onclick*=showModal],[data-toggle],[data-bs-toggle]";
const NOT_AN_OPENER =
  "[aria-expanded=true],[aria-selected=true],select,textarea,input:not([type=button]),[role=option]";
/** A component's host, its wrapper, a slot and the button itself. */
const MAX_OPENER_DEPTH = 4;
const PLAIN_BUTTON = "button,[role=button],input[type=button],a[href='#'],a[href^='javascript:']";
const CLOSED_DIALOG = "dialog:not([open]),[role=dialog],[role=alertdialog],.modal,.drawer";
const NAMING = ["aria-controls", "data-target", "data-bs-target", "href", "popovertarget", "commandfor"];
const OPENING_WORDS =
  /^\W*(new|add|create|edit|open|show|view|invite|share|sign ?in|log ?in|contact|compose)\b|\b(menu|settings|preferences|options|actions|filters?|details|help|terms|dialog|modal|drawer)\b|(…|\.\.\.)$|^[☰≡⋮⋯]$/i;
const OPENING_NAME = /burger|menu|modal|dialog|drawer|dropdown|popup|(\b|_)open/i;
/** What these do outlasts a load, or is no state to look at. */
const OTHER_DEED = /theme|dark|full-?screen|language|locale|clipboard|\b(copy|print|download|export|upload|play)\b/i;
const DEED_WORDS =
  /^\W*(accept|agree|allow|apply|archive|block|claim|clear|clone|close|complete|continue|decline|dismiss|done|duplicate|enable|finish|follow|join|leave|mark|merge|move|mute|next|ok|pause|pin|prev|previous|reload|renew|reset|restart|restore|retry|run|start|stop|submit|sync|update|yes)\b/i;
const TOOLTIP_OWNER = [
  "[data-tooltip]:not([data-tooltip='']),[data-tippy-content],[data-tip]",
  ...toggling("tooltip"),
].join();

/**
 * Whether any of its attributes names a dialog or a panel that is not shown.
 * @type {(element: Element) => boolean}
 */
const namesHiddenPanel = (element) =>
  element.getAttributeNames().some((name) => {
    const id = /^(data-|aria-controls$|href$)/.test(name) && element.getAttribute(name)?.replace(/^#/, "");
    const panel = id ? rootOf(element).getElementById(id) : null;
    return (
      panel !== null && !boxOf(panel)?.shown && (name === "aria-controls" || matches(panel, "dialog,[role=dialog]"))
    );
  });

/** @type {(box: Box) => boolean} */
export const canBeWorked = (box) => isSeen(box) && !box.inert && !isDisabled(box.element) && !isBehindModal(box);

/**
 * A web component's menu names the element that it hangs from.
 * @type {(element: Element) => boolean}
 */
const anchorsMenu = (element) =>
  element.hasAttribute("id") &&
  [...rootOf(element).querySelectorAll(`[anchor="${CSS.escape(element.getAttribute("id") ?? "")}"]`)].some(
    ({ localName }) => /menu|pop|dropdown/.test(localName),
  );

/** @type {(box: Box) => boolean} */
function declares(box) {
  const { element } = box;
  if (matches(element, NOT_AN_OPENER)) return false;
  // A component and the button in its shadow root are one control.
  const root = rootOf(element);
  if (root instanceof ShadowRoot && box.control === box && matches(root.host, SLOTTED_TRIGGER)) return false;
  if (matches(element, SLOTTED_TRIGGER)) return true;
  const speaksForItself = (/** @type {Box} */ inner) => inner !== box && matches(inner.element, DECLARED_OPENER);
  if (element.shadowRoot && controlsIn(box).some(speaksForItself)) return false;
  const isControl = box.control === box || element.shadowRoot !== null;
  return matches(element, DECLARED_OPENER) || (isControl && (namesHiddenPanel(element) || anchorsMenu(element)));
}

/** @param {Box} box */
export function describeOpener(box) {
  const { element } = box;
  const selected = closest(element, "[role=tablist]")?.querySelector("[aria-selected=true],.active");
  const href = flatClosest(element, "a[href]")?.getAttribute("href")?.trim() ?? "#";
  return {
    element: describe(element),
    words: tidy(controlWords(box) || element.getAttribute("id") || element.localName, 40),
    has_popup: matches(element, POPUP_OPENER),
    is_link: !/^(#(?![/!].)|javascript:)/i.test(href),
    is_plain: matches(element, PLAIN_OPENER) || namesHiddenPanel(element),
    sends: matches(element, NAMES_A_METHOD) || asksToConfirm(element),
    closer: selected && selected !== element ? pathTo(selected) : null,
  };
}

/** @param {boolean} onlyOpened Just those in what the last step brought up. */
export const openers = (onlyOpened) =>
  scene()
    .boxes.filter((box) => (!onlyOpened || isOpened(box.element)) && declares(box) && canBeWorked(box))
    .slice(0, MAX_OPENERS)
    .map(describeOpener);

/** @type {(box: Box) => boolean} */
export const isInOpener = (box) =>
  box.lineage().slice(0, MAX_OPENER_DEPTH).some(declares) || controlsIn(box).some(declares);

/** Whether the page holds a closed dialog that no control names. */
const hasUnclaimedDialog = () =>
  scene().roots.some((root) =>
    [...root.querySelectorAll(CLOSED_DIALOG)].some((dialog) => {
      const [box, id] = [boxOf(dialog), CSS.escape(dialog.getAttribute("id") ?? "")];
      const naming = NAMING.map((name) => `[${name}="${id}"],[${name}="#${id}"]`).join();
      return !(box && isSeen(box)) && !(id && root.querySelector(naming));
    }),
  );

/** Buttons that declare nothing, and whose words or names, or a dialog that nothing else opens, suggest that they do. */
export function likelyOpeners() {
  const isPlainButton = (/** @type {Box} */ { element }) =>
    matches(element, PLAIN_BUTTON) &&
    !matches(element, `${NOT_AN_OPENER},[aria-pressed],[aria-checked]`) &&
    (matches(element, "[type=button],a,[role=button]") || !flatClosest(element, "form"));
  const hasDialog = hasUnclaimedDialog();
  /** @type {(box: Box) => number} */
  const promiseOf = (box) => {
    const { element } = box;
    const root = rootOf(element);
    const names = `${namesOf(element)} ${root instanceof ShadowRoot ? namesOf(root.host) : ""}`;
    const words = controlWords(box);
    if (DANGER_CLASS.test(names) || OTHER_DEED.test(`${words} ${names}`) || DEED_WORDS.test(words)) return 0;
    const hints =
      Number(OPENING_WORDS.test(words)) + Number(OPENING_NAME.test(`${names} ${element.getAttribute("onclick")}`));
    return hints > 0 ? 1 + hints : Number(hasDialog && words !== "" && askAboutClick(element, "listens"));
  };
  return scene()
    .controls.filter((box) => isPlainButton(box) && canBeWorked(box) && !isInOpener(box))
    .slice(0, MAX_OPENERS)
    .map((box) => ({ box, promise: promiseOf(box) }))
    .filter(({ promise }) => promise > 0)
    .sort((one, other) => other.promise - one.promise)
    .map(({ box }) => ({ ...describeOpener(box), is_guess: true }));
}

export function tooltipOwners() {
  const namesTooltip = (/** @type {Element} */ element) =>
    (element.getAttribute("aria-describedby")?.split(/\s+/) ?? []).some((id) => {
      const tip = rootOf(element).getElementById(id);
      const box = boxOf(tip);
      return matches(tip, "[role=tooltip]") && !(box && isSeen(box));
    });
  return scene()
    .boxes.filter(
      ({ element }) => !element.hasAttribute("title") && (matches(element, TOOLTIP_OWNER) || namesTooltip(element)),
    )
    .filter(canBeWorked)
    .slice(0, MAX_OPENERS)
    .map(({ element }) => describe(element));
}
