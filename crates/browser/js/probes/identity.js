// Enough about a page to tell later that something else has taken its place.

import { isSeen } from "../core/clip.js";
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
