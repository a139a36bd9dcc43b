// Enough about a page to tell later that something else has taken its place.

import { isSeen } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { scene } from "../core/scene.js";
import { leadingText, tidy } from "../core/tree.js";

const SIGN_IN =
  /\b(sign|log)[ -]?(in|on)\b|\b(anmelden|connexion|iniciar sesión|unauthori[sz]ed|access denied|session (has )?expired)\b/i;

export function identity() {
  const { blocks, controls, textBlocks } = scene();
  const first = blocks.find((box) => /^h[12]$/.test(box.element.localName) && isSeen(box));
  const heading = first ? leadingText(first.element, 80) : "";
  const hasPassword = controls.some((box) => box.element.matches("input[type=password]") && isSeen(box));
  return {
    title: tidy(document.title, 80),
    heading,
    characters: textBlocks.flatMap(({ runs }) => runs).reduce((total, { node }) => total + node.data.trim().length, 0),
    asks_to_sign_in: hasPassword || SIGN_IN.test(heading) || SIGN_IN.test(document.title),
  };
}

/** @type {(selector: string) => "shown" | "hidden" | "gone"} */
export function presenceOf(selector) {
  /** @type {Document | ShadowRoot | null} */
  let root = document;
  /** @type {Element | null} */
  let element = null;
  for (const step of selector.split(" >>> ")) {
    if (!root) return "shown";
    element = root.querySelector(step);
    if (!element) return "gone";
    root = "contentDocument" in element ? /** @type {Document | null} */ (element.contentDocument) : element.shadowRoot;
  }
  if (!element?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return "hidden";
  const style = getComputedStyle(element);
  const isClear =
    alphaOf(style.getPropertyValue("-webkit-text-fill-color")) === 0 && !style.backgroundClip.includes("text");
  return element.textContent?.trim() && (isClear || style.fontSize === "0px") && element.childElementCount === 0
    ? "hidden"
    : "shown";
}
