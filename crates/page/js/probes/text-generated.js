// What style sheets write in ::before and ::after.

import { grown, hasRoom } from "../core/area.js";
import { isSeen, reachableInside } from "../core/clip.js";
import { alphaOf } from "../core/color.js";
import { perScene } from "../core/memo.js";
import { everyPseudoOf, pseudoArea } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { isOutOfFlow, px } from "../core/style.js";
import { elementsUnder, indexedRules } from "../styles/matching.js";

/** @import { Pseudo } from "../core/pseudo.js" */
/** @import { Scene } from "../core/scene.js" */
/** @import { SheetRule } from "../styles/sheets.js" */

const ICON_FONT = /^[^,]*(\bicons?\b|icomoon|glyphicons|material symbols|awesome)/i;
const MIN_SEEN_OPACITY = 0.02;
const MIN_SEEN_PX = 2;

/**
 * Its strings, without the alternative text after a slash. A counter is a list's marker, and has none.
 * @type {(content: string) => string}
 */
export function stringIn(content) {
  /** @type {string[]} */
  const tokens = content.match(/url\(".*?"\)|"(\\.|[^"\\])*"|\//gs) ?? [];
  const shown = tokens.includes("/") ? tokens.slice(0, tokens.indexOf("/")) : tokens;
  const strings = shown.filter((token) => token.startsWith('"')).map((token) => token.slice(1, -1));
  return strings.join("").replace(/\\([\da-f]{1,6} ?)?/g, "");
}

/**
 * A font that draws a picture for a letter or a word is named so, or is given with no other to fall back on.
 * @type {(pseudo: Pseudo) => boolean}
 */
function hasIconFont({ computed: { fontFamily, content }, owner }) {
  const isAlone = !/,|serif|mono|system|arial|helvetica/i.test(fontFamily) && fontFamily !== owner.computed.fontFamily;
  return ICON_FONT.test(fontFamily) || (isAlone && /^[a-z_\d]*$/.test(stringIn(content)));
}

/**
 * A lone letter, and a number with a full stop or a bracket, mark an item of a list.
 * @type {(pseudo: Pseudo) => boolean}
 */
export function saysWords(pseudo) {
  const { content } = pseudo.computed;
  const text = stringIn(content).trim();
  return (/\p{L}{2}|\p{Lo}|^\d+[+%]?$/u.test(text) || content.includes("attr(")) && !hasIconFont(pseudo);
}

/** @type {(pseudo: Pseudo) => number} By its own transforms. */
export function pseudoScale({ computed }) {
  if (computed.display === "inline") return 1;
  const { a, b, c, d } = new DOMMatrix(computed.transform);
  const [x, y = x] = computed.scale === "none" ? [1] : computed.scale.split(" ").map(Number);
  return Math.hypot(a, b) * x === 0 ? 0 : Math.hypot(c, d) * Math.abs(y);
}

/** @type {(pseudo: Pseudo) => boolean} */
export function isPseudoSeen(pseudo) {
  const { computed, owner } = pseudo;
  const isShut =
    computed.overflow !== "visible" && [computed.width, computed.height].some((size) => parseFloat(size) < MIN_SEEN_PX);
  const isCut = isOutOfFlow(pseudo) && computed.getPropertyValue("clip") !== "auto";
  const isThere = isOutOfFlow(pseudo)
    ? hasRoom(reachableInside(owner.block, grown(pseudoArea(pseudo), 1, 1)))
    : isSeen(owner);
  return (
    computed.visibility === "visible" &&
    Number(computed.opacity) * owner.opacity > MIN_SEEN_OPACITY &&
    pseudoScale(pseudo) > 0 &&
    !/^inset\((50|100)%/.test(computed.clipPath) &&
    !isShut &&
    !isCut &&
    isThere
  );
}

/** @type {(rules: SheetRule[]) => SheetRule[]} */
const writingRules = perScene((rules) =>
  rules.filter(({ selector, style }) => {
    const content = selector.includes("::") ? style.content : "";
    return /attr\(|var\(/.test(content) || /[\p{L}\d]/u.test(stringIn(content));
  }),
);

/** @type {(built: Scene) => Pseudo[]} */
const wordyPseudos = perScene((built) => {
  const written = writingRules(indexedRules()).flatMap(elementsUnder);
  const owners = new Set([...built.blocks, ...written.flatMap((element) => built.byElement.get(element) ?? [])]);
  return [...owners]
    .flatMap(everyPseudoOf)
    .filter(saysWords)
    .filter(({ computed }) => px(computed.fontSize) > 0 && px(computed.textIndent) > -px(computed.fontSize) * 10)
    .filter(({ computed }) => alphaOf(computed.getPropertyValue("-webkit-text-fill-color")) > 0);
});

/** Those that write words, whether they can be seen at this width or not. */
export const generatedTexts = () => wordyPseudos(scene());
