// Called on the value of a user's script, in the page's world. It ignores any `toJSON` that the page has added.
async (/** @type {unknown} */ promised) => {
  /** @type {(value: any, around: unknown[]) => unknown} */
  const plain = (value, around) => {
    if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
    if (/^(bigint|symbol|function)$/.test(typeof value)) return String(value).slice(0, 300);
    if (typeof value !== "object" || value === null) return value;
    if (around.includes(value)) return "[circular]";
    if (around.length > 40 || value === globalThis) return Object.prototype.toString.call(value);
    if (value instanceof Element) return value.outerHTML.slice(0, value.outerHTML.indexOf(">") + 1);
    if (value instanceof Node) return value.nodeValue ?? value.nodeName;
    if (value instanceof Date) return Number.isNaN(value.getTime()) ? String(value) : value.toISOString();
    if (value instanceof Error || value instanceof RegExp || value instanceof URL) return String(value);
    const inside = (/** @type {unknown} */ item) => plain(item, [...around, value]);
    if (Symbol.iterator in value) return Array.from(value, inside);
    /** @type {Record<string, unknown>} */
    const fields = {};
    // The fields of a browser object, such as a DOMRect, are getters on its prototype.
    for (const name in value) {
      if (Object.hasOwn(value, name) || typeof value[name] !== "function") fields[name] = inside(value[name]);
    }
    return fields;
  };
  return plain(await promised, []);
};
