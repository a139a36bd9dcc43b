// The controls by which a page says that it has more to show.

import { isSeen } from "../core/clip.js";
import { describe, pathTo } from "../core/describe.js";
import { controlWords, isBehindModal } from "../core/layering.js";
import { boxOf, scene } from "../core/scene.js";
import { rootOf, tidy } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";
import { isDisabled } from "../drive/semantics.js";
import { asksToConfirm, NAMES_A_METHOD } from "../probes/links.js";
import { isOpened } from "./opened.js";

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
const PLAIN_OPENER = "summary,[role=tab],[popovertarget],[command],[onclick*=showModal],[data-toggle],[data-bs-toggle]";
const NOT_AN_OPENER =
  "[aria-expanded=true],[aria-selected=true],select,textarea,input:not([type=button]),[role=option]";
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
const canBeWorked = (box) => isSeen(box) && !box.inert && !isDisabled(box.element) && !isBehindModal(box);

/** @param {boolean} onlyOpened Just those in what the last step brought up. */
export function openers(onlyOpened) {
  const declares = (/** @type {Box} */ { element, control }) =>
    (matches(element, DECLARED_OPENER) || (control?.element === element && namesHiddenPanel(element))) &&
    !matches(element, NOT_AN_OPENER);
  const found = scene().boxes.filter(
    (box) => (!onlyOpened || isOpened(box.element)) && declares(box) && canBeWorked(box),
  );
  return found.slice(0, MAX_OPENERS).map((box) => {
    const { element } = box;
    const selected = closest(element, "[role=tablist]")?.querySelector("[aria-selected=true],.active");
    const href = closest(element, "a[href]")?.getAttribute("href")?.trim() ?? "#";
    return {
      element: describe(element),
      words: tidy(controlWords(box) || element.getAttribute("id") || element.localName, 40),
      has_popup: matches(element, POPUP_OPENER),
      is_link: !/^(#(?![/!].)|javascript:)/i.test(href),
      is_plain: matches(element, PLAIN_OPENER) || namesHiddenPanel(element),
      sends: matches(element, NAMES_A_METHOD) || asksToConfirm(element),
      closer: selected && selected !== element ? pathTo(selected) : null,
    };
  });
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
