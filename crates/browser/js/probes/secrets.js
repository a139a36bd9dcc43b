// Values that must reach no output.

import { scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";

const CARD_FIELD =
  "input:is([autocomplete*=cc-number],[autocomplete*=cc-csc],[autocomplete*=cc-exp],[autocomplete*=password]," +
  "[autocomplete=one-time-code],[name*=cardnumber i],[name*=card_number i],[name*=card-number i],[name=cvc i],[name=cvv i])";

/**
 * A "show password" switch changes a field's type, and not what it holds.
 * @type {WeakSet<Element>}
 */
const secretFields = new WeakSet();

/** @type {(element: Element) => boolean} */
export function isSecretField(element) {
  if (element.matches(`input:is([type=password],[name*=password i]),${CARD_FIELD}`)) secretFields.add(element);
  return secretFields.has(element);
}

/** @type {(() => void) | null} */
let unmaskFields = null;

export function showCardFields() {
  unmaskFields?.();
  unmaskFields = null;
}

/** Returns the secrets, and has card fields drawn as dots from now on, as passwords are. */
export function secrets() {
  const fields = scene().roots.flatMap((root) => [...root.querySelectorAll(`input[type=password],${CARD_FIELD}`)]);
  if (fields.some((field) => field.matches(CARD_FIELD))) {
    unmaskFields?.();
    unmaskFields = adoptSheet(`${CARD_FIELD}{-webkit-text-security:disc!important}`);
  }
  const values = fields.map((field) => /** @type {HTMLInputElement} */ (field).value);
  return [...values, ...cookieValues()].map((value) => value.toWellFormed());
}

/** A cookie such as `theme=default` holds a word, which must stay readable elsewhere. */
function cookieValues() {
  try {
    const values = document.cookie.split("; ").map((pair) => pair.slice(pair.indexOf("=") + 1));
    return values.filter((value) => value.length >= 16 || (value.length >= 8 && /\d/.test(value)));
  } catch {
    // A sandboxed frame may not read its cookies, so it cannot print them either.
    return [];
  }
}
