// Asks `preload/makers.js` what made an element.

import { elementOf } from "../core/describe.js";
import { askForList } from "../probes/habits.js";

/** @type {(node: Node) => boolean} */
function isInClosedRoot(node) {
  const root = Node.prototype.getRootNode.call(node);
  return root instanceof ShadowRoot && (root.mode === "closed" || isInClosedRoot(root.host));
}

/** @param {number} node */
export function makersOf(node) {
  const element = elementOf(node);
  // An event from there would seem to the page's world to come from the host.
  return isInClosedRoot(element) ? [] : askForList("makers", element);
}
