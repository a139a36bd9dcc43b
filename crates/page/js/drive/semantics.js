// An element's role, name and state, by HTML-AAM and the accessible name computation.

import { flatClosest, rootOf, tidy } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { isSecretField } from "../probes/secrets.js";
import { DEEPEST_NESTING, isLaidOut, renderedText, shownChildren, squeezed } from "./rendered.js";

/** @type {(pairs: string) => Map<string, string>} */
const tableOf = (pairs) => new Map(pairs.split(" ").map((pair) => /** @type {[string, string]} */ (pair.split(":"))));

const TAG_ROLES = tableOf(
  "article:article aside:complementary button:button canvas:canvas details:group dialog:dialog fieldset:group " +
    "figure:figure form:form frame:iframe h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading " +
    "iframe:iframe li:listitem main:main menu:list meter:meter nav:navigation ol:list option:option output:status " +
    "progress:progressbar search:search summary:button table:table td:cell textarea:textbox tr:row ul:list " +
    "video:video audio:audio",
);
const INPUT_ROLES = tableOf(
  "button:button checkbox:checkbox file:button image:button number:spinbutton radio:radio range:slider " +
    "reset:button search:searchbox submit:button",
);

/** Their text is their name, so the tree does not repeat it. */
export const NAMED_BY_CONTENT =
  /^(button|link|heading|checkbox|radio|switch|tab|option|menuitem\w*|tooltip|columnheader|rowheader)$/;

/** @type {(element: Element) => boolean} */
const isEditingHost = (element) =>
  element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

/** @type {(element: Element) => boolean} */
const isLabelled = (element) => element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");

/** @type {(element: Element) => string} */
export function roleOf(element) {
  const [declared] = (element.getAttribute("role") ?? "").trim().toLowerCase().split(/\s/);
  const isErased = /^(none|presentation|generic|paragraph|rowgroup)$/.test(declared);
  if (/^[a-z-]{2,30}$/.test(declared) && !isErased) return declared === "image" ? "img" : declared;
  if (isErased && !matches(element, "a[href],button,input,select,textarea")) return "";
  if (element instanceof HTMLInputElement)
    return INPUT_ROLES.get(element.type) ?? (element.list ? "combobox" : "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditingHost(element)) return "textbox";
  const isInSection = () => flatClosest(element, "article,aside,main,nav,section");
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "img":
      return element.getAttribute("alt") === "" ? "" : "img";
    case "svg":
      return isLabelled(element) || element.querySelector(":scope > title") ? "img" : "";
    case "section":
      return isLabelled(element) ? "region" : "";
    case "header":
      return isInSection() ? "" : "banner";
    case "footer":
      return isInSection() ? "" : "contentinfo";
    case "th":
      return element.getAttribute("scope") === "row" ? "rowheader" : "columnheader";
    default:
      return TAG_ROLES.get(element.localName) ?? "";
  }
}

/** @type {(element: Element) => Element[]} */
export function fieldLabels(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return labels instanceof NodeList ? [...labels] : [];
}

/** @type {(element: Element, pseudo: string) => string} */
function generatedWords(element, pseudo) {
  const words = /^"(.*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "";
  // Icon fonts use private code points, which say nothing.
  return words.replace(/[\ue000-\uf8ff]/g, "");
}

/** @type {(element: Element, named: Element, depth: number) => string} */
function spokenContent(element, named, depth) {
  const style = getComputedStyle(element);
  if (depth > DEEPEST_NESTING) return "";
  if (depth > 0) {
    if (element === named || !isLaidOut(element, style) || element.getAttribute("aria-hidden") === "true") return "";
    const own = element.getAttribute("aria-label") ?? element.getAttribute("alt") ?? svgTitle(element);
    if (own) return ` ${own} `;
  }
  let words = "";
  for (const child of shownChildren(element, style)) {
    if (words.length > 2000) break;
    if (child instanceof Element) words += spokenContent(child, named, depth + 1);
    else if (child instanceof Text && (depth === 0 || style.visibility === "visible")) words += child.data;
  }
  return style.display === "inline" && element.localName !== "br" ? words : ` ${words} `;
}

/** @type {(element: Element) => string | null} */
const svgTitle = (element) =>
  element.localName === "svg" ? (element.querySelector(":scope > title")?.textContent ?? null) : null;

/** @type {(element: Element) => string | null} */
function nativeName(element) {
  if (element instanceof HTMLInputElement && /^(submit|reset|button)$/.test(element.type)) {
    return element.value || { submit: "Submit", reset: "Reset" }[element.type] || null;
  }
  const caption = matches(element, "fieldset,table,figure")
    ? element.querySelector(":scope > :is(legend,caption,figcaption)")
    : null;
  return caption ? spokenContent(caption, element, 0) : (element.getAttribute("alt") ?? svgTitle(element));
}

/** @type {(element: Element, role: string) => string} */
export function accessibleName(element, role) {
  /** @type {(sources: Element[]) => string} */
  const wordsOfAll = (sources) =>
    sources.map((source) => source.getAttribute("aria-label") ?? spokenContent(source, element, 0)).join(" ");
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const fromContent = NAMED_BY_CONTENT.test(role);
  const sources = [
    () => wordsOfAll(ids.flatMap((id) => rootOf(element).getElementById(id) ?? [])),
    () => element.getAttribute("aria-label"),
    () => wordsOfAll(matches(element, "input,select,textarea,meter,progress,output") ? fieldLabels(element) : []),
    () => nativeName(element),
    () => (fromContent ? spokenContent(element, element, 0) : ""),
    () => element.getAttribute("title") ?? element.getAttribute("placeholder"),
    () => (fromContent ? generatedWords(element, "::before") + generatedWords(element, "::after") : ""),
  ];
  for (const source of sources) {
    const name = squeezed(source() ?? "");
    if (name) return tidy(name, 300);
  }
  return "";
}

/** @type {(element: Element) => boolean} */
export const isDisabled = (element) =>
  matches(element, ":disabled") || flatClosest(element, "[aria-disabled=true],button:disabled") !== null;

/** @type {(element: Element) => boolean | "mixed" | null} */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  }
  const declared = element.getAttribute("aria-checked");
  return declared === "mixed" ? declared : declared === null ? null : declared === "true";
}

/** @type {(element: Element, role: string) => string[]} */
export function statesOf(element, role) {
  /** @type {(name: string) => boolean} */
  const says = (name) => !/^(false)?$/.test(element.getAttribute(`aria-${name}`) ?? "");
  const checked = checkedState(element);
  const holder = element.localName === "summary" ? element.parentElement : null;
  const expanded = holder instanceof HTMLDetailsElement ? String(holder.open) : element.getAttribute("aria-expanded");
  const isField = matches(element, "input,select,textarea");
  const kind = element instanceof HTMLInputElement ? element.type : "";
  const level = element.getAttribute("aria-level") ?? element.localName.slice(1);
  return [
    role === "heading" && /^\d$/.test(level) && `level=${level}`,
    /^(password|file|date|time|datetime-local|month|week|color)$/.test(kind) && `type=${kind}`,
    checked === "mixed" ? checked : checked && "checked",
    (matches(element, ":disabled") || says("disabled")) && "disabled",
    expanded === "true" ? "expanded" : expanded === "false" && "collapsed",
    says("pressed") && "pressed",
    says("selected") && "selected",
    says("current") && "current",
    says("busy") && "busy",
    (says("invalid") || (isField && matches(element, ":user-invalid"))) && "invalid",
    (says("required") || (isField && matches(element, ":required"))) && "required",
    (says("readonly") || (isField && element.hasAttribute("readonly"))) && "readonly",
  ].filter((state) => typeof state === "string");
}

/**
 * What stands in a field, secret or not. Null for an element that holds no value.
 * @type {(element: Element) => string | null}
 */
export function rawValue(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLInputElement) {
    if (element.files) return [...element.files].map(({ name }) => name).join(", ");
    return /^(checkbox|radio|submit|reset|button|image)$/.test(element.type) ? null : element.value;
  }
  if (element instanceof HTMLElement && element.isContentEditable)
    return renderedText(element).trim().replace(/\n+/g, "\n");
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow");
}

/** @type {(element: Element) => string} */
export function shownValue(element) {
  const value = rawValue(element) ?? "";
  return value && isSecretField(element) ? "[redacted]" : value.slice(0, 2000).toWellFormed();
}
