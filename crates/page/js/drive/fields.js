// Form controls: getting them ready for input, and reading back what they then hold.

import { deepActiveElement, flatContains } from "../core/tree.js";
import { closest, matches } from "../core/unshadowed.js";
import { isSecretField } from "../probes/secrets.js";
import { isInSight, squeezed } from "./rendered.js";
import { checkedState, isDisabled, rawValue, roleOf, statesOf } from "./semantics.js";
import { briefOf } from "./snapshot.js";
import { elementWithUid, liveElement } from "./uids.js";

/** These have a picker and no caret. */
const PICKED_TYPE = /^(date|time|datetime-local|month|week|color|range)$/;
const ANY_FIELD = "input:not([type=hidden]),textarea,select,[contenteditable=''],[contenteditable=true]";

/** @type {(element: Element) => string} */
function fieldKind(element) {
  if (element instanceof HTMLSelectElement) return "select";
  if (checkedState(element) !== null) return /radio/.test(roleOf(element)) ? "radio" : "checkbox";
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return "file";
    if (/^(submit|reset|button|image|hidden)$/.test(element.type)) return "other";
    return PICKED_TYPE.test(element.type) ? "picked" : "text";
  }
  const isEditable = element instanceof HTMLElement && element.isContentEditable;
  return element instanceof HTMLTextAreaElement || isEditable ? "text" : "other";
}

/** @type {(element: Element) => Element} */
function controlBehind(element) {
  if (fieldKind(element) !== "other") return element;
  const inner = (element.shadowRoot ?? element).querySelectorAll(ANY_FIELD);
  const isWrapper = inner.length === 1 && !matches(element, "html,body,form,main");
  return closest(element, "label")?.control ?? (isWrapper ? inner[0] : element);
}

/**
 * The control that a label, a wrapper or a custom element stands for, and what it holds.
 * @type {(uid: number) => [object, object | null] | null}
 */
export function controlFor(uid) {
  const element = liveElement(uid);
  const brief = element && briefOf(controlBehind(element));
  return brief && [brief, readField(brief.uid)];
}

/** @type {(uid: number) => object | null} */
export function readField(uid) {
  const element = liveElement(uid);
  if (!element) return null;
  const states = statesOf(element, roleOf(element));
  return {
    kind: fieldKind(element),
    value: rawValue(element)?.toWellFormed() ?? null,
    option_values:
      element instanceof HTMLSelectElement ? [...element.selectedOptions].map(({ value }) => value.toWellFormed()) : [],
    is_secret: isSecretField(element),
    key: (
      element.getAttribute("name") ||
      element.getAttribute("id") ||
      element.getAttribute("type") ||
      ""
    ).toWellFormed(),
    takes_many: element.hasAttribute("multiple"),
    states: [
      ...states,
      ...(isInSight(element) ? ["visible"] : []),
      ...(isDisabled(element) ? ["disabled"] : []),
      ...(deepActiveElement() === element ? ["focused"] : []),
      ...(element instanceof HTMLOptionElement && element.selected ? ["selected"] : []),
    ],
  };
}

/**
 * Focuses, with everything selected or the caret at the end.
 * @type {(uid: number, selectsAll: boolean) => boolean} Whether the focus stayed.
 */
export function focusElement(uid, selectsAll) {
  const element = /** @type {HTMLElement} */ (elementWithUid(uid));
  const hadFocus = deepActiveElement() === element;
  window.focus();
  element.focus({ preventScroll: true });
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (fieldKind(element) === "text" && (selectsAll || !hadFocus)) {
    if (isField) element.select();
    else getSelection()?.selectAllChildren(element);
    // The only way that also serves email and number fields.
    if (!selectsAll) getSelection()?.modify("move", "forward", "documentboundary");
  }
  const focused = deepActiveElement();
  return (
    flatContains(element, focused) ||
    (element.isContentEditable && focused !== null && flatContains(focused, element) && focused !== document.body)
  );
}

/** @type {(element: Element) => void} */
function announceEdit(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * Set from this world, the value passes by React's tracker, so React takes it for the user's.
 * @type {(uid: number, value: string) => boolean} Whether the field can hold such a value.
 */
export function pickValue(uid, value) {
  const field = /** @type {HTMLInputElement} */ (elementWithUid(uid));
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = value;
  if (value && (!trial.value || (field.type === "color" && trial.value !== value.toLowerCase()))) return false;
  field.value = value;
  announceEdit(field);
  return true;
}

/**
 * By value, or else by label.
 * @type {(uid: number, wanted: string[]) => { chosen: string[] } | { missing: string, options: string[] }}
 */
export function chooseOptions(uid, wanted) {
  const select = /** @type {HTMLSelectElement} */ (elementWithUid(uid));
  const options = [...select.options].filter((option) => !matches(option, ":disabled"));
  const found = wanted.map(
    (text) =>
      options.find(({ value }) => value === text) ??
      options.find(({ label }) => squeezed(label) === squeezed(text)) ??
      options.find(({ label }) => squeezed(label).toLowerCase() === squeezed(text).toLowerCase()),
  );
  const missing = wanted.find((_, index) => !found[index]);
  if (missing !== undefined) return { missing, options: options.map(({ label }) => label.toWellFormed()) };
  const isNew = [...select.options].some((option) => option.selected !== found.includes(option));
  if (!select.multiple) select.selectedIndex = found[0]?.index ?? -1;
  else for (const option of select.options) option.selected = found.includes(option);
  if (isNew) announceEdit(select);
  return { chosen: options.filter((option) => found.includes(option)).map(({ label }) => label.toWellFormed()) };
}
