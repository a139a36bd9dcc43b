// Values that must reach no output.

import { scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { matches } from "../core/unshadowed.js";
import { askForList } from "./habits.js";

const MIN_SECRET_LENGTH = 16;
const MIN_SECRET_LENGTH_WITH_DIGIT = 8;

/** As `MIN_SECRET_LENGTH` in the model. */
export const SHORTEST_UNMISTAKABLE = 6;
const CARD_FIELD =
  "input:is([autocomplete*=cc-number],[autocomplete*=cc-csc],[autocomplete*=cc-exp],[autocomplete*=password]," +
  "[autocomplete=one-time-code],[name*=cardnumber i],[name*=card_number i],[name*=card-number i],[name=cvc i],[name=cvv i])";

/** How the name or the label of a field for a secret ends. */
const SECRET_FIELD_NAME =
  /(^| )(pin|cv[cv]2?|csc|t?otp|tan|ssn|pwd?|pass(wd|code|phrase|wor[td])|kennwort|geheimzahl|api schlüssel|(karten)?prüfnummer|cryptogramme( visuel)?|mot de passe|contraseña|senha|(código de|codice di) (seguridad|segurança|sicurezza)|пароль|密码|暗証番号|パスワード|비밀번호|secret|(api|access|secret|private|license|licence|signing) ?key|(security|verification|recovery|backup|2fa|mfa) code|(card|cc) ?num(ber)?|kartennummer|token)( (code|value|confirm(ation)?))?$/;
const TEXT_FIELD = "textarea,input:is(:not([type]),[type=text],[type=tel],[type=number],[type=password])";

/** @type {(field: Element) => boolean} */
function isNamedAsSecret(field) {
  if (!matches(field, TEXT_FIELD) || matches(field, "[autocomplete*=postal]")) return false;
  const label = /** @type {HTMLInputElement} */ (field).labels?.[0]?.textContent?.slice(0, 60);
  const names = [label, ...["name", "id", "aria-label"].map((name) => field.getAttribute(name))];
  const wordsOf = (/** @type {string} */ name) =>
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .replace(/\(.*\)|[^\p{L}\p{N}]+?/gu, " ")
      .replace(/ +/g, " ")
      .trim();
  const isDotted = /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  return isDotted || names.some((name) => name && SECRET_FIELD_NAME.test(wordsOf(name)));
}

/**
 * A "show password" switch changes a field's type, and not what it holds.
 * @type {WeakSet<Element>}
 */
const secretFields = new WeakSet();

/** @type {(element: Element) => boolean} */
export function isSecretField(element) {
  const isMarked = matches(element, `input:is([type=password],[name*=password i]),${CARD_FIELD}`);
  if (isMarked || isNamedAsSecret(element)) secretFields.add(element);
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
  const all = scene().roots.flatMap((root) => [...root.querySelectorAll(`${TEXT_FIELD},${CARD_FIELD}`)]);
  const fields = all.filter(isSecretField);
  if (fields.some((field) => matches(field, CARD_FIELD))) {
    unmaskFields?.();
    unmaskFields = adoptSheet(`${CARD_FIELD}{-webkit-text-security:disc!important}`);
  }
  const values = fields.map((field) => /** @type {HTMLInputElement} */ (field).value);
  const sent = askForList("tokens").filter(isTokenLike);
  return [...values, ...keptTokens(), ...sent].map((value) => value.toWellFormed());
}

/** Those in the page's storage and cookies. */
export const keptTokens = () =>
  [...cookieValues(), ...storedTokens().filter(isTokenLike)].map((value) => value.toWellFormed());

/** @type {(value: string, secret: string) => boolean} A short secret may be a part of any number. */
export const holdsSecret = (value, secret) =>
  secret.length < SHORTEST_UNMISTAKABLE ? value === secret : value.includes(secret);

/** @type {(value: string) => boolean} */
const isTokenLike = (value) => /^[\w.~+/=-]{8,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);

/** What the page keeps under a token's name, it may show. */
function storedTokens() {
  try {
    const items = [localStorage, sessionStorage].flatMap((area) => Object.entries(area));
    return items.filter(([key]) => /(token|secret|api[_-]?key)$/i.test(key)).map(([, value]) => value);
  } catch {
    // A sandboxed frame has no storage.
    return [];
  }
}

/** A cookie such as `theme=default` holds a word, which must stay readable elsewhere. */
function cookieValues() {
  try {
    const values = document.cookie.split("; ").map((pair) => pair.slice(pair.indexOf("=") + 1));
    return values.filter(
      (value) =>
        value.length >= MIN_SECRET_LENGTH || (value.length >= MIN_SECRET_LENGTH_WITH_DIGIT && /\d/.test(value)),
    );
  } catch {
    // A sandboxed frame may not read its cookies, so it cannot print them either.
    return [];
  }
}
