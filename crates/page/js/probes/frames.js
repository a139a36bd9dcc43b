// The frames that a person can see in this document.

import { fromRect, intersect, shifted, toRect, viewportArea } from "../core/area.js";
import { isSeen } from "../core/clip.js";
import { describe, elementOf } from "../core/describe.js";
import { isBehindModal } from "../core/layering.js";
import { perPass } from "../core/memo.js";
import { boxOf, scene } from "../core/scene.js";
import { bringIntoView } from "../core/scroll.js";
import { px } from "../core/style.js";

/** @import { Rect } from "../artifacts.js" */
/** @import { Area } from "../core/area.js" */

/** @type {(frame: Element) => Area} */
export function frameContentArea(frame) {
  const { left, top, right, bottom } = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  return {
    left: left + frame.clientLeft + px(style.paddingLeft),
    top: top + frame.clientTop + px(style.paddingTop),
    right: right - px(style.borderRightWidth) - px(style.paddingRight),
    bottom: bottom - px(style.borderBottomWidth) - px(style.paddingBottom),
  };
}

export function frames() {
  return scene()
    .blocks.filter((box) => /^i?frame$/.test(box.element.localName) && isSeen(box) && !isBehindModal(box))
    .map(({ element }) => describe(element, frameContentArea(element)));
}

/**
 * Scrolls until `inner`, an area of the frame's own viewport, is in view. Returns where the frame's
 * content then is in this viewport, and what of it shows.
 * @type {(handle: number, inner: Rect) => { content: Rect, shown: Rect }}
 */
export function scrollToFrame(handle, inner) {
  const frame = elementOf(handle);
  const locate = () => {
    const { left, top } = frameContentArea(frame);
    return shifted(fromRect(inner), left, top);
  };
  bringIntoView(boxOf(frame)?.plane ?? "page", locate, 0.4);
  const content = frameContentArea(frame);
  return { content: toRect(content), shown: toRect(intersect(content, viewportArea())) };
}

/**
 * How the frames around this document are scaled, as far out as they share its origin.
 * @type {() => number}
 */
export const frameScale = perPass(() => {
  let scale = 1;
  for (let frame = window.frameElement; frame; frame = frame.ownerDocument.defaultView?.frameElement ?? null) {
    const [painted, laidOut] = [frame.getBoundingClientRect().height, /** @type {HTMLElement} */ (frame).offsetHeight];
    // The height before transforms is rounded.
    if (laidOut > 0 && Math.abs(painted - laidOut) > 1) scale *= painted / laidOut;
  }
  return scale;
});
