// Remembers results for as long as they hold: a pass of measurements, a tree or a scene.

export let passCount = 0;
/** Grows with each change that could give an element another name. */
let treeEra = 0;

export function forgetPass() {
  passCount++;
}

export function forgetTree() {
  treeEra++;
}

/** @type {(() => void)[]} */
const forgetters = [];

/** Measurements hold on to their elements until they are asked for again. */
export function dropRemembered() {
  for (const forget of forgetters) forget();
}

/**
 * @template Key, Value
 * @param {() => number} era
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
function remembered(era, compute) {
  /** @type {Map<Key, Value>} */
  let values = new Map();
  let filledIn = -1;
  forgetters.push(() => values.clear());
  return (key) => {
    if (filledIn !== era()) [values, filledIn] = [new Map(), era()];
    return lookUp(values, key, compute);
  };
}

/** @type {<Key, Value>(values: Pick<Map<Key, Value>, "get" | "has"> & { set: (key: Key, value: Value) => unknown }, key: Key, compute: (key: Key) => Value) => Value} */
export function lookUp(values, key, compute) {
  const known = values.get(key);
  if (known !== undefined || values.has(key)) return /** @type {any} */ (known);
  const value = compute(key);
  values.set(key, value);
  return value;
}

/**
 * Remembers what follows from the DOM alone, until that changes.
 * @template Value
 * @template Key
 * @param {(key: Key) => Value} compute
 */
export const perTree = (compute) => remembered(() => treeEra, compute);

/**
 * Remembers a measurement until the next pass.
 * @template Value
 * @template [Key=void]
 * @param {(key: Key) => Value} compute
 */
export const perPass = (compute) => remembered(() => passCount, compute);

/**
 * Remembers what follows from styles alone, for as long as the box or scene lives.
 * @template {object} Key
 * @template Value
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
export function perScene(compute) {
  /** @type {WeakMap<Key, Value>} */
  const values = new WeakMap();
  return (key) => lookUp(values, key, compute);
}
