// Enough about a page to tell later that something else has taken its place.

import { isSeen } from "../core/clip.js";
import { controlWords } from "../core/layering.js";
import { scene } from "../core/scene.js";
import { leadingText, tidy } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";
import { askPage } from "../load/turns.js";

const SIGN_IN =
  /\b(sign|log)[ -]?(in|on)\b|\b(anmelden|connexion|iniciar sesión|unauthori[sz]ed|access denied|session (has )?expired)\b/i;
const SIGN_IN_PATH = /\/(log|sign)[-_]?in\b/i;

export function identity() {
  const { blocks, controls, textBlocks } = scene();
  const first = blocks.find((box) => /^h[12]$/.test(box.element.localName) && isSeen(box));
  const heading = first ? leadingText(first.element, 80) : "";
  const hasPassword = controls.some((box) => matches(box.element, "input[type=password]") && isSeen(box));
  return {
    title: tidy(document.title, 80),
    heading,
    characters: textBlocks.flatMap(({ runs }) => runs).reduce((total, { node }) => total + node.data.trim().length, 0),
    asks_to_sign_in: hasPassword || SIGN_IN.test(heading) || SIGN_IN.test(document.title),
    offers_sign_in: controls
      .slice(0, 300)
      .some((box) => SIGN_IN.test(controlWords(box)) || SIGN_IN_PATH.test(box.element.getAttribute("href") ?? "")),
    awaited: Number(askPage("later")),
  };
}
