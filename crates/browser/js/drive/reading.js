// What Rust can call to read a driven page's content.

/** @type {Record<string, (...args: never[]) => unknown>} */
export const READING_FUNCTIONS = {};
