// Links that may come up under the pointer, and the other ways to try for them.

import { heightOf } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { describe } from "../core/describe.js";
import { boxesIn } from "../core/layering.js";
import { boxOf, scene } from "../core/scene.js";
import { appendTo } from "../core/space.js";
import { deepActiveElement, flatContains, flatParent } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { elementAtPath, seenBoxes } from "./opened.js";
import { canBeWorked, describeOpener, isInOpener } from "./openers.js";

/** @import { Box } from "../core/box.js" */

const LINK = "a[href],[role=menuitem]";
const FOCUSABLE = "a[href],button,summary,input,[tabindex]:not([tabindex^='-'])";
const TOGGLE = "[aria-expanded],[data-toggle],[data-bs-toggle],[onclick]";
/** Anything taller is a card or a section, and no item of a menu. */
const MAX_TRIGGER_PX = 120;
const MAX_LINKS = 3000;
const MAX_MENUS = 40;
const MAX_CONTROLS = 3;

/** @returns {Map<Element, Element[]>} The outermost hidden box around each hidden link. */
function hiddenPanels() {
  /** @type {Map<Element, Element[]>} */
  const panels = new Map();
  const shows = (/** @type {Element} */ element) => [boxOf(element)].some((box) => box && isSeen(box));
  const links = scene().roots.flatMap((root) => [...root.querySelectorAll(LINK)]);
  for (const link of links.slice(0, MAX_LINKS).filter((link) => !shows(link))) {
    let panel = link;
    for (let outer = flatParent(link); outer && !shows(outer); outer = flatParent(outer)) panel = outer;
    appendTo(panels, panel, link);
  }
  return panels;
}

/** Hidden lists of links, each with the small thing before or around it. */
export function hoverCandidates() {
  return [...hiddenPanels()]
    .flatMap(([panel, links]) => {
      const host = boxOf(flatParent(panel));
      if (links.length < 2 || !host || matches(host.element, "html,body,details") || matches(panel, "dialog,[popover]"))
        return [];
      const isSmall = (/** @type {Box} */ box) => isSeen(box) && heightOf(box.rect) <= MAX_TRIGGER_PX;
      const before = host.children.filter(
        (box) => isSeen(box) && box.element.compareDocumentPosition(panel) & Node.DOCUMENT_POSITION_FOLLOWING,
      );
      // In an item of its own, a caret or a toggle may stand between the label and the menu.
      const trigger = (matches(host.element, "li") ? before[0] : before.at(-1)) ?? host;
      if (!isSmall(trigger) || !canBeWorked(trigger)) return [];
      const around = isSmall(host) && host.children.length <= MAX_CONTROLS + 1 ? host : trigger;
      const controls = boxesIn(around).filter(
        (box) => matches(box.element, FOCUSABLE) && !flatContains(panel, box.element),
      );
      return { panel, trigger, controls: [...new Set([...controls.slice(0, MAX_CONTROLS), trigger])] };
    })
    .slice(0, MAX_MENUS)
    .map(({ panel, trigger, controls }) => ({
      trigger: { ...describeOpener(trigger), is_link: true, is_guess: true },
      menu: describe(panel),
      floats: getComputedStyle(panel).position === "absolute",
      is_declared: isInOpener(trigger),
      controls: controls.map((box) => ({ ...describeOpener(box), is_plain: matches(box.element, TOGGLE) })),
    }));
}

/** @param {string} menu */
export function linksShownIn(menu) {
  const panel = elementAtPath(menu);
  const seen = seenBoxes().filter(({ element }) => matches(element, LINK));
  const inside = new Set(seen.filter(({ element }) => panel && flatContains(panel, element)));
  const addressOf = (/** @type {Box} */ { element }) =>
    element instanceof HTMLAnchorElement && element.getAttribute("href") !== "#" ? element.href : null;
  const elsewhere = new Set(seen.filter((box) => !inside.has(box)).flatMap((box) => addressOf(box) ?? []));
  return {
    links: [...inside].slice(0, MAX_MENUS).map(({ element }) => describe(element)),
    is_repeated: [...inside].every((box) => elsewhere.has(addressOf(box) ?? "")),
  };
}

/** @type {(selector: string | null) => boolean} With none, the focus is taken away. */
export function moveFocusTo(selector) {
  const [from, to] = [deepActiveElement(), selector === null ? null : elementAtPath(selector)];
  if (to instanceof HTMLElement && matches(to, FOCUSABLE)) to.focus({ preventScroll: true });
  else if (selector === null && from instanceof HTMLElement) from.blur();
  return to !== null && deepActiveElement() === to;
}

/** @param {string} selector As a finger does, with no pointer left resting on it. */
export function tapOn(selector) {
  const [element, bubbling] = [elementAtPath(selector), { bubbles: true, cancelable: true, composed: true }];
  for (const type of ["pointerdown", "pointerup"])
    element?.dispatchEvent(new PointerEvent(type, { ...bubbling, pointerType: "touch" }));
  for (const type of ["mousedown", "mouseup", "click"]) element?.dispatchEvent(new MouseEvent(type, bubbling));
}
