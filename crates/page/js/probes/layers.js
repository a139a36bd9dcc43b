// The features of one box that lies on another.

import { toRect } from "../core/area.js";
import { branchesOf, controllerOf, isAnimated, isPopup, isScrim, showsContent } from "../core/layering.js";
import { mayBeSolid } from "../core/solid.js";
import { isOutOfFlow, timedTransitions } from "../core/style.js";

/** @import { Layers } from "../artifacts.js" */
/** @import { Box } from "../core/box.js" */

/** @type {(box: Box | null) => boolean} */
export const isBusy = (box) => box?.element.getAttribute("aria-busy") === "true";

/** @type {(under: Box, over: Box) => Layers} */
export function layersOf(under, over) {
  const [lower, upper] = branchesOf(under, over);
  const [below, above] = [under.lineage(lower.parent), over.lineage(upper.parent)];
  return {
    under: toRect(lower.rect),
    over: toRect(upper.rect),
    viewport_height: innerHeight,
    has_popup: above.some(isPopup),
    is_empty_scrim: !showsContent(over) && isScrim(over),
    is_busy: isBusy(lower.parent),
    is_moving: [...below, ...above].some(isAnimated),
    is_solid: above.some(mayBeSolid),
    over_transitions: timedTransitions(upper.computed),
    over_is_fixed: upper.pin === upper && !lower.pin,
    under_is_out_of_flow: isOutOfFlow(lower.style),
    under_is_collapsed: controllerOf(lower.element)?.getAttribute("aria-expanded") === "false",
  };
}
