// Gets the page ready for a screenshot, and puts it back. Animations override styles with no change to the DOM.

import { toRect } from "../core/area.js";
import { pageScroller } from "../core/clip.js";
import { flatContains } from "../core/tree.js";
import { animate } from "../core/unshadowed.js";
import { frameContentArea } from "../probes/frames.js";
import { holdsSecret, isSecretField } from "../probes/secrets.js";
import { Approach } from "./approach.js";
import { openRoots } from "./find.js";
import { elementWithUid } from "./uids.js";

/** @type {(() => void)[]} */
const shotUndoSteps = [];

/** @type {(element: Element, styles: Record<string, string>) => void} */
function overrideForShot(element, styles) {
  const override = animate(element, [styles, styles], { fill: "both" });
  shotUndoSteps.push(() => override.cancel());
}

/** @type {(secrets: string[]) => void} */
export function maskSecretFields(secrets) {
  for (const field of openRoots().flatMap((root) => [
    ...root.querySelectorAll("input:not([type=password]),textarea"),
  ])) {
    const { value } = /** @type {HTMLInputElement} */ (field);
    if (value && (isSecretField(field) || secrets.some((secret) => holdsSecret(value, secret)))) {
      overrideForShot(field, { filter: "contrast(0)", backgroundColor: "#444" });
    }
  }
}

/**
 * Scrolls to the element, and hides the fixed layers that are no part of it.
 * @type {(uid: number, isFrameAround: boolean) => object}
 */
export function stageShot(uid, isFrameAround) {
  const element = elementWithUid(uid);
  const approach = new Approach(element, () => [element.getBoundingClientRect()]);
  approach.scroll(null);
  shotUndoSteps.push(() => approach.undo());
  for (const other of document.querySelectorAll("body *")) {
    const isLayer = /^(fixed|sticky)$/.test(getComputedStyle(other).position);
    const isBackdrop = isLayer && Number(getComputedStyle(other).zIndex) < 0;
    if (isLayer && !isBackdrop && !flatContains(other, element) && !flatContains(element, other)) {
      overrideForShot(other, { opacity: "0" });
    }
  }
  const area = isFrameAround ? frameContentArea(element) : element.getBoundingClientRect();
  return { area: toRect(area), scroll: [scrollX, scrollY] };
}

/** At the top, a fixed header is where a reader expects it. */
export function stageWholePage() {
  const [left, top] = [scrollX, scrollY];
  scrollTo({ left: 0, top: 0, behavior: "instant" });
  shotUndoSteps.push(() => scrollTo({ left, top, behavior: "instant" }));
  return { x: 0, y: 0, width: pageScroller().scrollWidth, height: pageScroller().scrollHeight };
}

export function endShot() {
  for (const undo of shotUndoSteps.splice(0).reverse()) undo();
}
