// A uid names one element for as long as it lives. Rust hands out the numbers, so no two documents share one.

/** @type {WeakMap<Element, number>} */
const uidsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsByUid = new Map();
const collectedUids = new FinalizationRegistry((/** @type {number} */ uid) => elementsByUid.delete(uid));
let nextUid = 1;

/** @type {(first: number) => void} */
export function numberFrom(first) {
  nextUid = Math.max(nextUid, first);
}

export const firstFreeUid = () => nextUid;

/** @type {(element: Element) => number} */
export function uidOf(element) {
  const known = uidsByElement.get(element);
  if (known) return known;
  uidsByElement.set(element, nextUid);
  elementsByUid.set(nextUid, new WeakRef(element));
  collectedUids.register(element, nextUid);
  return nextUid++;
}

/** @type {(uid: number) => Element | null} */
export function liveElement(uid) {
  const element = elementsByUid.get(uid)?.deref();
  return element?.isConnected ? element : null;
}

/** @type {(uid: number) => Element} */
export function elementWithUid(uid) {
  const element = liveElement(uid);
  if (!element) throw new Error("the element has left the page");
  return element;
}
