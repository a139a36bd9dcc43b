// Dark mode that a class or an attribute switches on.

import { alphaOf, toRgba } from "../core/color.js";
import { beginPass, forgetScenes, scene } from "../core/scene.js";
import { leadingText } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { finishAnimations } from "../load/still.js";
import { indexedRules } from "../styles/matching.js";
import { namedMarks, pageThemes } from "../styles/themes.js";

/** @typedef {{ attribute: string, value: string, onBody: boolean }} Named */

const DARK = /dark|night/i;
const MAX_SAMPLED_TEXTS = 200;
/** Every site that uses Bootstrap has rules for this, whether it has a dark mode or not. */
const FRAMEWORK_ATTRIBUTE = "data-bs-theme";
const FRAMEWORK_TOKEN = "--bs-body-font-family";
const THEME_CONTROL = ["id", "class", "aria-label", "title"]
  .flatMap((name) => ["theme", "dark-mode", "darkmode", "dark mode"].map((word) => `[${name}*="${word}" i]`))
  .join();

/** @type {(color: string) => boolean} */
function isLight(color) {
  const [red, green, blue] = toRgba(color);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 127;
}

/** A broken dark mode may have only one of the two. */
function darkness() {
  const grounds = [document.body, document.documentElement].flatMap((root) => (root ? getComputedStyle(root) : []));
  const ground = grounds.map((style) => style.backgroundColor).find((color) => alphaOf(color) > 0.5);
  const texts = scene().textBlocks.slice(0, MAX_SAMPLED_TEXTS);
  const light = texts.filter(({ computed }) => isLight(computed.color));
  return { hasDarkGround: ground !== undefined && !isLight(ground), lightText: light.length / (texts.length || 1) };
}

/** @type {(mark: Named) => Element[]} Where it may belong, the likeliest first. */
function hostsOf({ attribute, onBody }) {
  const roots = [document.documentElement, document.body].filter(Boolean);
  const holder = attribute === "class" ? null : document.querySelector(`[${CSS.escape(attribute)}]`);
  return [...new Set([...(onBody ? roots.reverse() : roots), ...(holder ? [holder] : [])])];
}

/** @type {(host: Element, mark: Named) => boolean} */
const hasMark = (host, { attribute, value }) =>
  attribute === "class" ? host.classList.contains(value) : host.getAttribute(attribute) === value;

/** Those for dark, or on a page that is dark without any, the one that makes it light. */
function darkMarks() {
  const named = namedMarks();
  const isOn = (/** @type {Named} */ mark) => hostsOf(mark).some((host) => hasMark(host, mark));
  const dark = named.filter(({ attribute, value }) => DARK.test(value || attribute));
  const light = named.filter((mark) => /light/i.test(mark.value) && isOn(mark));
  const isOnRoot = (/** @type {Named} */ mark) =>
    [document.documentElement, document.body].some((root) => root && hasMark(root, mark));
  return { marks: dark.some(isOnRoot) ? [] : dark.length > 0 ? dark : light, light };
}

/** Whether a sheet other than the framework's has rules for its attribute, or a control is there to set it. */
function usesFrameworkTheme() {
  const rules = indexedRules();
  const ofFramework = new Set(
    rules.filter(({ style }) => style.getPropertyValue(FRAMEWORK_TOKEN)).map(({ sheet }) => sheet),
  );
  const namesTheme = (/** @type {Element} */ button) => /\b(theme|dark)\b/i.test(leadingText(button, 30));
  return (
    rules.some(({ selector, sheet }) => selector.includes(FRAMEWORK_ATTRIBUTE) && !ofFramework.has(sheet)) ||
    document.querySelector(`[data-bs-theme-value],:is(button,a,input,select):is(${THEME_CONTROL})`) !== null ||
    [...document.querySelectorAll("button,label,option")].some(
      (one) => namesTheme(one) && !matches(one, ".btn-dark,.btn-outline-dark"),
    )
  );
}

/** @param {boolean} isAsked */
export function darkMode(isAsked) {
  const { sheets_ask, script_asks } = pageThemes();
  const isUsed = (/** @type {Named} */ { attribute }) =>
    isAsked || script_asks || attribute !== FRAMEWORK_ATTRIBUTE || usesFrameworkTheme();
  const { hasDarkGround, lightText } = darkness();
  return {
    sheets_ask,
    script_asks,
    has_mark: darkMarks().marks.some(isUsed),
    looks_dark: lightText > 0.5 && (hasDarkGround || lightText > 0.9),
  };
}

/** @returns {(() => void) | null} What takes the mark off again. None if no mark turns the page dark. */
export function turnDark() {
  if (window !== window.top) return null;
  const [{ marks, light }, before] = [darkMarks(), darkness()];
  for (const mark of marks) {
    for (const host of hostsOf(mark)) {
      const { attribute, value } = mark;
      const own = host.getAttribute(attribute);
      if (attribute === "class") {
        host.classList.remove(...light.filter((one) => one.attribute === "class").map((one) => one.value));
        if (!light.includes(mark)) host.classList.add(value);
      } else {
        host.setAttribute(attribute, light.includes(mark) ? "dark" : value);
      }
      const undo = () => (own === null ? host.removeAttribute(attribute) : host.setAttribute(attribute, own));
      finishAnimations();
      forgetScenes();
      beginPass();
      const after = darkness();
      // On the wrong element, a theme is only half there.
      if ((after.hasDarkGround && !before.hasDarkGround) || after.lightText > before.lightText + 0.3) return undo;
      undo();
    }
  }
  return null;
}
