// The classes, attributes and inline properties by which scripts switch what the page shows, and holding them to values.

import { stableId } from "../core/describe.js";
import { lookUp } from "../core/memo.js";
import { forgetScenes } from "../core/scene.js";
import { askForList } from "../probes/habits.js";

/** @typedef {string | null} Value */
/**
 * A name is `.class`, `:property`, `CHECKED` or that of an attribute.
 * @typedef {{ selector: string, name: string }} Named
 */
/** @typedef {{ switches: Named[], bands: [number, Value[]][] }} Pins */
/**
 * @typedef {object} Switch
 * @property {WeakRef<Element>} element
 * @property {string} name
 * @property {Value} atLoad
 * @property {boolean} isRestless It has changed with no resize, as a carousel's or a pressed menu's does.
 * @property {boolean} hasStrayed
 * @property {[number, Value][]} pins
 * @property {Value | undefined} held What its pins last gave it.
 * @property {boolean} isTaken Something else has set it since, such as a press.
 */

const MAX_SWITCHES = 200;
const STATE_ATTRIBUTE = /^(hidden|open|inert|aria-(expanded|hidden)|data-.*)$/;
/** Anything else is a measurement or an id. */
const STATE_VALUE = /^[a-z-]{0,24}$/i;
/** A hidden checkbox keeps a state for the sheets, and tells no observer of a change. */
const CHECKED = "!checked";
const MAX_CHECKBOXES = 10;
const MAX_SCRIPTS = 20;
const SHOWING_PROPERTIES = ["display", "visibility"];

/** @type {WeakMap<Element, Map<string, Switch>>} */
const switchesOn = new WeakMap();
/** @type {Set<Switch>} Those that depend on the width. */
const byWidth = new Set();

/** @type {(style: Value, property: string) => Value} */
const inlineValue = (style, property) =>
  new RegExp(`(?:^|;)\\s*${property}\\s*:\\s*([\\w-]+)`).exec(style ?? "")?.[1] ?? null;

/** @type {(element: Element, name: string) => Value} */
function settingOf(element, name) {
  if (name === CHECKED) return /** @type {HTMLInputElement} */ (element).checked ? "" : null;
  if (name[0] === ".") return element.classList.contains(name.slice(1)) ? "" : null;
  return name[0] === ":" ? inlineValue(element.getAttribute("style"), name.slice(1)) : element.getAttribute(name);
}

/** @type {(element: Element, name: string, value: Value) => void} */
function setSwitch(element, name, value) {
  if (name === CHECKED) /** @type {HTMLInputElement} */ (element).checked = value !== null;
  else if (name[0] === ".") element.classList.toggle(name.slice(1), value !== null);
  else if (name[0] === ":") /** @type {HTMLElement} */ (element).style.setProperty(name.slice(1), value);
  else if (value === null) element.removeAttribute(name);
  else element.setAttribute(name, value);
}

/** @type {(element: Element, name: string, atLoad: Value) => Switch} */
const switchOf = (element, name, atLoad) =>
  lookUp(
    lookUp(switchesOn, element, () => new Map()),
    name,
    () => ({
      element: new WeakRef(element),
      name,
      atLoad,
      isRestless: false,
      hasStrayed: false,
      pins: [],
      held: undefined,
      isTaken: false,
    }),
  );

/** @type {(element: Element, attribute: string, old: Value) => [string, Value][]} Each with the value that it had. */
function formerValues(element, attribute, old) {
  if (attribute === "style") return SHOWING_PROPERTIES.map((name) => [`:${name}`, inlineValue(old, name)]);
  if (attribute === "class") {
    const had = new Set(old?.match(/\S+/g));
    return [...had, ...element.classList].map((name) => [`.${name}`, had.has(name) ? "" : null]);
  }
  const isState =
    STATE_ATTRIBUTE.test(attribute) && STATE_VALUE.test((old ?? "") + (element.getAttribute(attribute) ?? ""));
  return isState ? [[attribute, old]] : [];
}

/** @type {(records: MutationRecord[], isByWidth: boolean, isOfLoad?: boolean) => void} */
export function noteSwitching(records, isByWidth, isOfLoad = false) {
  /** @type {Map<Element, Set<string>>} */
  const seen = new Map();
  for (const { target, attributeName, oldValue } of records) {
    if (!attributeName || !(target instanceof Element)) continue;
    // Only the first record has the value from before. A chart hides itself for a moment, to measure its box.
    const attributes = lookUp(seen, target, () => new Set());
    if (attributes.has(attributeName)) continue;
    attributes.add(attributeName);
    for (const [name, old] of formerValues(target, attributeName, oldValue)) {
      const value = settingOf(target, name);
      if (value === old) continue;
      const one = switchOf(target, name, isOfLoad ? value : old);
      one.isRestless ||= !isByWidth;
      if (isByWidth && byWidth.size < MAX_SWITCHES) byWidth.add(one);
    }
  }
}

/** @type {(element: Element) => string} By ids and places alone, since its classes are what differs. */
function placeOf(element) {
  const [id, parent] = [stableId(element), element.parentElement];
  if (id || !parent) return id ?? ":root";
  let place = 1;
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling)
    place += Number(other.localName === element.localName);
  return `${placeOf(parent)}>${CSS.escape(element.localName)}:nth-of-type(${place})`;
}

export const switchCount = () => byWidth.size;

/** @returns {Named[]} */
export function listSwitches() {
  /** @type {(element: Element, name: string) => Named} */
  const named = (element, name) => ({ selector: placeOf(element).toWellFormed(), name: name.toWellFormed() });
  const seen = [...byWidth].flatMap(({ element: reference, name, isRestless }) => {
    const element = reference.deref();
    return element?.isConnected && !isRestless ? named(element, name) : [];
  });
  if (seen.length === 0) return [];
  const hidden = [...document.querySelectorAll("input[type=checkbox]")].filter(
    (box) => !box.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
  return [...seen, ...hidden.slice(0, MAX_CHECKBOXES).map((box) => named(box, CHECKED))];
}

/** The texts of the inline scripts and of the queries that scripts asked, and the addresses of the last other scripts. */
export function scriptSources() {
  const scripts = [...document.scripts];
  const inline = scripts.map((script) => script.text).filter((text) => /width/i.test(text));
  const texts = [...inline, ...askForList("queries").map(String)].map((text) => text.toWellFormed());
  return [texts, scripts.flatMap((script) => script.src || []).slice(-MAX_SCRIPTS)];
}

/** @type {(named: Named) => [Element, Switch] | null} */
function findSwitch({ selector, name }) {
  const element = document.querySelector(selector);
  return element && [element, switchOf(element, name, settingOf(element, name))];
}

/** @param {Named[]} switches */
export const readSwitches = (switches) =>
  switches.map(findSwitch).map((found) => {
    if (!found || found[1].isRestless) return null;
    const [element, { name, atLoad, hasStrayed }] = found;
    return { now: settingOf(element, name), at_load: atLoad, has_strayed: hasStrayed };
  });

/** @param {Pins} pins */
export function pinSwitches({ switches, bands }) {
  for (const [at, found] of switches.map(findSwitch).entries()) {
    if (!found) continue;
    found[1].pins = bands.map(([width, values]) => [width, values[at]]);
    byWidth.add(found[1]);
  }
}

/** As a resize begins. A state that was opened is not closed by us. */
export function takeUpSwitches() {
  for (const one of byWidth) {
    const element = one.element.deref();
    if (element && one.held !== undefined) one.isTaken = settingOf(element, one.name) !== one.held;
  }
}

/**
 * Gives each pinned switch its value for this width. Where the page was loaded, the others' is known too.
 * @param {boolean} isAsLoaded
 * @returns {boolean} Whether any had another.
 */
export function holdSwitches(isAsLoaded) {
  let isChanged = false;
  for (const one of byWidth) {
    const [element, isPinned] = [one.element.deref(), one.pins.length > 0];
    if (!element || (isPinned ? one.isTaken : !isAsLoaded || one.isRestless)) continue;
    if (isPinned) one.held = (one.pins.findLast(([width]) => width <= innerWidth) ?? one.pins[0])[1];
    const value = one.held === undefined ? one.atLoad : one.held;
    if (settingOf(element, one.name) === value) continue;
    setSwitch(element, one.name, value);
    one.hasStrayed = isChanged = true;
  }
  if (isChanged) forgetScenes();
  return isChanged;
}
