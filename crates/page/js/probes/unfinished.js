// Filler text, lists without items, and images at another size than their own.

import { hasRoom, rounded } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { cuePattern } from "../core/cues.js";
import { describe, speakerFor } from "../core/describe.js";
import { namesOf, neighboursOf } from "../core/layering.js";
import { isRunSeen } from "../core/lines.js";
import { pseudosOf } from "../core/pseudo.js";
import { scene } from "../core/scene.js";
import { px } from "../core/style.js";
import { flatClosest, leadingText, tidy } from "../core/tree.js";
import { matches } from "../core/unshadowed.js";

/** @import { ImageSize, ProbeSettings } from "../artifacts.js" */
/** @import { Box } from "../core/box.js" */

const MAX_UNFINISHED = 200;
const SAYS_EMPTY = /\b(no|none|nothing|empty|0|yet|loading|keine?|aucune?)\b/i;

/** @param {ProbeSettings} settings */
export function fillers({ cues }) {
  const cue = cuePattern(cues.filler);
  const isShownAsSuch = "code,pre,kbd,samp,q,cite,[contenteditable]";
  const runs = scene().textBlocks.flatMap(
    (block) => block.runs.find((run) => cue.test(run.node.data) && isRunSeen(run)) ?? [],
  );
  return runs
    .filter(({ owner }) => !flatClosest(owner.element, isShownAsSuch))
    .slice(0, MAX_UNFINISHED)
    .map(({ owner }) => ({
      element: describe(speakerFor(owner.block.element)),
      text: leadingText(owner.block.element, 600),
    }));
}

export function emptyLists() {
  const waits = "nav,[role=menu],[role=listbox],[role=log],[role=status],[role=alert],[aria-live],[aria-busy=true]";
  const isEmpty = (/** @type {Box} */ { element }) =>
    matches(element, "ul,ol,tbody,[role=list]") && !element.firstElementChild && !element.textContent?.trim();
  const isExplained = (/** @type {Box} */ box) => {
    const whole = box.element.localName === "tbody" ? (box.parent ?? box) : box;
    const hasOwnWords = pseudosOf(box).length > 0 || whole.element.querySelector("tbody > tr") !== null;
    return (
      hasOwnWords || neighboursOf(whole).some((near) => near.shown && SAYS_EMPTY.test(leadingText(near.element, 80)))
    );
  };
  return scene()
    .blocks.filter((box) => box.shown && isEmpty(box) && box.parent !== null && !flatClosest(box.element, waits))
    .filter((box) => !/error|suggest|toast|pagina|dots|indicator|menu/i.test(namesOf(box.element)) && !isExplained(box))
    .filter(
      (box) =>
        box.rect.right > box.rect.left &&
        box
          .lineage()
          .slice(1)
          .filter(({ rect }) => hasRoom(rect))
          .slice(0, 1)
          .every(isSeen),
    )
    .slice(0, MAX_UNFINISHED)
    .map(({ element }) => describe(element));
}

export function imageSizes() {
  /** @type {ImageSize[]} */
  const found = [];
  for (const box of scene().blocks) {
    const { element: image, computed } = box;
    if (!(image instanceof HTMLImageElement) || image.naturalHeight * image.naturalWidth === 0) continue;
    if (/\.svg\b|^data:image\/svg/i.test(image.currentSrc) || !isSeen(box)) continue;
    const shown = [
      image.clientWidth - px(computed.paddingLeft) - px(computed.paddingRight),
      image.clientHeight - px(computed.paddingTop) - px(computed.paddingBottom),
    ];
    if (Math.min(...shown) < 1 || /none|scale-down/.test(computed.objectFit) || found.length >= MAX_UNFINISHED * 5)
      continue;
    found.push({
      element: describe(image),
      src: tidy(image.currentSrc, image.currentSrc.startsWith("data:") ? 80 : 2000),
      natural: [image.naturalWidth, image.naturalHeight],
      shown: [rounded(shown[0]), rounded(shown[1])],
      is_stretched: computed.objectFit === "fill",
    });
  }
  return found;
}
