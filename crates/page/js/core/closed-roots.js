// In our world a closed shadow root looks open, to axe-core too.

import { noteRoot } from "./clobbering.js";

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
let hasClosedRoots = false;

/** @type {<Owner extends Node, Value>(prototype: Owner, name: string, get: (node: Owner, own: Value) => Value) => void} */
function widenGetter(prototype, name, get) {
  const own = Object.getOwnPropertyDescriptor(prototype, name)?.get;
  Object.defineProperty(prototype, name, {
    configurable: true,
    get() {
      return get(this, own?.call(this));
    },
  });
}

widenGetter(Element.prototype, "shadowRoot", (host, /** @type {ShadowRoot | null} */ open) => {
  const root = open ?? (hasClosedRoots ? closedRoots.get(host) : null) ?? null;
  if (root) noteRoot(root);
  return root;
});

for (const prototype of [Element.prototype, Text.prototype]) {
  widenGetter(prototype, "assignedSlot", (node, /** @type {HTMLSlotElement | null} */ open) => {
    const root = !open && hasClosedRoots && node.parentElement && closedRoots.get(node.parentElement);
    if (!root) return open;
    return [...root.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? null;
  });
}

/** @param {ShadowRoot} root */
export function enterClosedRoot(root) {
  closedRoots.set(root.host, root);
  hasClosedRoots = true;
}

/** @returns {boolean} Whether `preload/shadows.js` had any new ones. */
export function fetchClosedRoots() {
  const carrier = new Comment();
  for (let count = 0; ; count++) {
    dispatchEvent(new FocusEvent("pageglass:closed", { relatedTarget: carrier }));
    if (!(carrier.parentNode instanceof ShadowRoot)) return count > 0;
    enterClosedRoot(carrier.parentNode);
    carrier.remove();
  }
}
