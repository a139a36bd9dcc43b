// ::before and ::after, which no range or rectangle API reports.

import { grown, unite, viewportArea } from "./area.js";
import { paddingArea } from "./clip.js";
import { alphaOf } from "./color.js";
import { perScene } from "./memo.js";
import { isOutOfFlow, px, REPLACED } from "./style.js";

/** @import { Area } from "./area.js" */
/** @import { Box } from "./box.js" */

/** Thicker borders draw a shape, such as an arrow. */
const MAX_PLAIN_BORDERS_PX = 8;

/** @typedef {{ owner: Box, name: string, computed: CSSStyleDeclaration, position: string, painted: boolean }} Pseudo */

/** @type {(box: Box) => Pseudo[]} */
export const pseudosOf = (owner) =>
  owner.style.inline && owner.style.position === "static" && owner.control !== owner ? [] : everyPseudoOf(owner);

/**
 * Also for a plain inline box, of which a page has too many to ask each.
 * @type {(box: Box) => Pseudo[]}
 */
export const everyPseudoOf = perScene((owner) => {
  if (REPLACED.has(owner.element.localName)) return [];
  return ["::before", "::after"].flatMap((name) => {
    const computed = getComputedStyle(owner.element, name);
    const content = computed.content;
    if (content === "none" || content === "normal" || computed.display === "none") return [];
    const fills = alphaOf(computed.backgroundColor) > 0 || computed.backgroundImage !== "none";
    const draws =
      fills ||
      content.includes("url(") ||
      px(computed.borderTopWidth) + px(computed.borderBottomWidth) > MAX_PLAIN_BORDERS_PX;
    const painted = draws && computed.visibility === "visible" && Number(computed.opacity) > 0;
    return [{ owner, name, computed, position: computed.position, painted }];
  });
});

/**
 * Where it is. One in the flow is somewhere in its owner, and a transformed one somewhere nearby.
 * @type {(pseudo: Pseudo) => Area}
 */
export function pseudoArea(pseudo) {
  const { owner, computed, position } = pseudo;
  if (!isOutOfFlow(pseudo)) return owner.rect;
  const holder = owner
    .lineage()
    .find(({ style }) => style.holdsFixed || (position === "absolute" && style.position !== "static"));
  const frame = holder ? paddingArea(holder) : viewportArea();
  const left = frame.left + px(computed.left) + px(computed.marginLeft);
  const top = frame.top + px(computed.top) + px(computed.marginTop);
  const area = {
    left,
    top,
    right: Math.max(left + px(computed.width), frame.right - px(computed.right) - px(computed.marginRight)),
    bottom: Math.max(top + px(computed.height), frame.bottom - px(computed.bottom) - px(computed.marginBottom)),
  };
  if (computed.transform === "none") return area;
  const { e: dx, f: dy } = new DOMMatrix(computed.transform);
  return unite(grown(area, 2, 2), { left: left + dx, top: top + dy, right: area.right + dx, bottom: area.bottom + dy });
}
