// Tells the dialogs and menus among the boxes that float.

import { boxesIn, controllerOf, DIALOG, namesOf } from "./layering.js";
import { perScene } from "./memo.js";
import { hasBackground } from "./style.js";
import { matches } from "./unshadowed.js";

/** @import { Box } from "./box.js" */

const MENU = "[role=menu],[role=listbox],:popover-open";
const DIALOG_NAME = /modal|dialog|lightbox|drawer|offcanvas/i;
const MENU_NAME = /dropdown-?(menu|content|list|panel)|sub-?menu|popover|popup|flyout|context-?menu/i;
/** A dialog is among the first boxes of its wrapper. */
const MAX_BOXES_BEFORE_PANEL = 12;

/** @type {(box: Box) => boolean} */
export const holdsContent = perScene((box) =>
  boxesIn(box).some((inner) => inner.shown && (inner.runs.length > 0 || inner.control === inner)),
);

/**
 * The box that a person takes for it, inside any wrappers that only dim the page or give it its place.
 * @type {(layer: Box) => Box}
 */
export const panelOf = perScene((layer) => {
  const isSolid = (/** @type {Box} */ { style }) => hasBackground(style) && !/^rgba|\//.test(style.background);
  let box = layer;
  while (!isSolid(box) && box.runs.length === 0 && box.index - layer.index < MAX_BOXES_BEFORE_PANEL) {
    const filled = box.children.filter(holdsContent);
    if (filled.length !== 1) break;
    [box] = filled;
  }
  if (isSolid(box) && !box.control) return box;
  return box.lineage(layer).find(({ element }) => matches(element, `${DIALOG},${MENU}`)) ?? layer;
});

/**
 * What its markup says that it is.
 * @type {(layer: Box) => "dialog" | "menu" | undefined}
 */
export const declaredKindOf = perScene((layer) => {
  const elements = panelOf(layer)
    .lineage(layer.parent)
    .map(({ element }) => element);
  const [is, isNamed] = [
    (/** @type {string} */ selector) => elements.some((element) => matches(element, selector)),
    (/** @type {RegExp} */ name) => elements.some((element) => name.test(namesOf(element))),
  ];
  if (is(DIALOG)) return "dialog";
  if (is(MENU) || isNamed(MENU_NAME) || matches(layer.element.parentElement, "details[open]")) return "menu";
  if (isNamed(DIALOG_NAME) && layer.style.position === "fixed") return "dialog";
  const opener = controllerOf(layer.element) ?? layer.element.previousElementSibling;
  return opener?.getAttribute("aria-expanded") === "true" ? "menu" : undefined;
});

/** @type {(element: Element) => boolean} */
export const isPlacedByScript = (element) =>
  /(^|[\s;])(left|top|right|bottom|inset|transform|translate):[^;]*[1-9][\d.]*px/.test(
    element.getAttribute("style") ?? "",
  );
