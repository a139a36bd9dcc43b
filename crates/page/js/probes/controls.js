// Form fields, and widgets that say they expand.

import { isSeen } from "../core/clip.js";
import { describe, isGeneratedName } from "../core/describe.js";
import { boxesIn, controlWords, namesOf } from "../core/layering.js";
import { isRunSeen } from "../core/lines.js";
import { boxOf, scene } from "../core/scene.js";
import { rootOf, tidy } from "../core/tree.js";
import { closest, contains, matches } from "../core/unshadowed.js";
import { accessibleName, fieldLabels, isDisabled } from "../drive/semantics.js";
import { askAboutClick } from "../explore/seal.js";

/** @import { Box } from "../core/box.js" */

const MAX_FIELDS = 300;
const FIELD = "select,textarea,input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image])";
const ERROR_NAME = /(^|[\s_-])(errors?|invalid|err)([\s_-]|$)|(^|[\s_-])error[A-Z]|[a-z]Error\b/;

/** A field's message or toggle is in one of its nearest wrappers, which are small. */
const MAX_WRAPPERS = 2;
const MAX_BOXES_OF_A_WRAPPER = 30;
const MAX_FOLLOWERS = 2;
const MAX_BOXES_OF_A_MESSAGE = 10;

/** @type {(box: Box) => boolean} */
const holdsField = (box) => matches(box.element, FIELD) || box.element.querySelector(FIELD) !== null;

/**
 * What follows the field, or a wrapper of it alone, before the next field does.
 * @type {(field: Box) => Box[]}
 */
function followersOf(field) {
  const followers = [];
  for (const box of field.lineage().slice(0, 1 + MAX_WRAPPERS)) {
    const after = box.parent?.children.slice(box.parent.children.indexOf(box) + 1) ?? [];
    const end = after.findIndex((other) => holdsField(other) || matches(other.element, "button,[type=submit]"));
    followers.push(...after.slice(0, Math.min(MAX_FOLLOWERS, end < 0 ? after.length : end)));
    if (matches(box.parent?.element, "form,body") || box.parent?.element.querySelectorAll(FIELD).length !== 1) break;
  }
  return followers.filter((box) => box.last - box.index < MAX_BOXES_OF_A_MESSAGE);
}

/** @type {(field: Box) => Box | undefined} */
function looseError(field) {
  const [{ element }, names] = [field, ["aria-describedby", "aria-errormessage", "aria-labelledby"]];
  const naming = [element, closest(element, "fieldset,[role=group],[role=radiogroup]")];
  const ids = naming.flatMap((owner) => names.flatMap((name) => owner?.getAttribute(name)?.split(/\s+/) ?? []));
  const tied = [...ids.flatMap((id) => rootOf(element).getElementById(id) ?? []), ...fieldLabels(element)];
  const isError = (/** @type {Box} */ { element }) =>
    ERROR_NAME.test(namesOf(element)) || matches(element, "[role=alert]");
  const hasText = (/** @type {Box} */ box) =>
    [box.block, ...boxesIn(box)].some(({ runs }) => runs.some((run) => box.holds(run.owner) && isRunSeen(run)));
  return followersOf(field)
    .flatMap(boxesIn)
    .filter((box) => isError(box) && hasText(box))
    .find((box) => !tied.some((other) => contains(other, box.element) || contains(box.element, other)));
}

/** @type {(field: Box) => boolean} */
function canBeMasked(field) {
  const around = field
    .lineage()
    .slice(1, 1 + MAX_WRAPPERS)
    .filter((box) => box.last - box.index < MAX_BOXES_OF_A_WRAPPER);
  const toggles = around.flatMap(boxesIn).filter((box) => box.control === box && box !== field);
  const says = (/** @type {Box} */ box) =>
    `${controlWords(box)} ${accessibleName(box.element, "")} ${namesOf(box.element)}`;
  const isHidden = !/^(none)?$/.test(field.computed.getPropertyValue("-webkit-text-security"));
  return isHidden || toggles.some((box) => /\b(show|hide|reveal|toggle|eye|visib)/i.test(says(box)));
}

export function fields() {
  const isOpen = (/** @type {Box} */ box) =>
    matches(box.element, FIELD) && !matches(box.element, "[readonly]") && !isDisabled(box.element) && isSeen(box);
  return scene()
    .controls.filter(isOpen)
    .slice(0, MAX_FIELDS)
    .map((box) => {
      const field = /** @type {HTMLInputElement} */ (box.element);
      const [error, { form }] = [looseError(box), field];
      return {
        element: describe(field),
        form: form && describe(form),
        kind: field.localName === "input" ? field.type : field.localName,
        name: tidy(field.getAttribute("name") || field.getAttribute("id") || "", 80),
        label: tidy(accessibleName(field, "textbox"), 120),
        autocomplete:
          (field.getAttribute("autocomplete") ?? form?.getAttribute("autocomplete"))?.toWellFormed() ?? null,
        is_required: matches(field, "[required],[aria-required=true]"),
        has_pattern: field.hasAttribute("pattern"),
        is_checked_by_script: form?.hasAttribute("novalidate") ?? false,
        can_be_masked: field.type === "text" && canBeMasked(box),
        loose_error: error ? describe(error.element) : null,
      };
    });
}

/** @type {(id: string) => string} Equal for an id and the commonest slips in typing it. */
const lettersOf = (id) => [...id.toLowerCase().replace(/[^\p{L}\d]/gu, "")].sort().join("");

/** @type {(one: string, other: string) => boolean} */
function isSlipFor(one, other) {
  const [short, long] = [one, other].map(lettersOf).sort((first, second) => first.length - second.length);
  const isOneMore =
    long.length === short.length + 1 && [...long].some((_, at) => long.slice(0, at) + long.slice(at + 1) === short);
  return short === long || isOneMore;
}

/**
 * A script answers its click, and no closed panel that nothing else controls is there, beside it or under a like id.
 * @type {(opener: Element, id: string) => boolean}
 */
function mayRender(opener, id) {
  const root = rootOf(opener);
  const isMeant = (/** @type {Element} */ panel) => {
    const own = panel.getAttribute("id") ?? "";
    const isNear = panel === opener.nextElementSibling || isSlipFor(id, own);
    return isNear && !boxOf(panel)?.shown && !root.querySelector(`[aria-controls~="${CSS.escape(own)}"]`);
  };
  const panels = [...root.querySelectorAll("[id]:not(template,script,style,svg,svg *)")];
  return askAboutClick(opener, "listens") && !panels.some(isMeant);
}

export function expanders() {
  const holdsItsOwn = "summary,select,[popovertarget],[commandfor],[aria-owns],[role=treeitem],[role=row]";
  const found = [];
  for (const box of scene().boxes) {
    const { element } = box;
    if (!element.hasAttribute("aria-expanded") || matches(element, holdsItsOwn) || box.ariaHidden || !isSeen(box))
      continue;
    const ids = element.getAttribute("aria-controls")?.split(/\s+/).filter(Boolean) ?? [];
    const missing = ids.find((id) => !rootOf(element).getElementById(id));
    if (ids.length > 0 && !missing) continue;
    const isCollapsed = element.getAttribute("aria-expanded") === "false";
    found.push({
      element: describe(element),
      tag: element.localName,
      missing_id: missing?.toWellFormed() ?? null,
      is_deferred:
        isCollapsed &&
        (isGeneratedName(missing ?? element.getAttribute("id") ?? "") || (!!missing && mayRender(element, missing))),
    });
  }
  return found.slice(0, MAX_FIELDS);
}
