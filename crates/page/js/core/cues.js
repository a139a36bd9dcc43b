// The rules' patterns, by which a probe narrows its candidates.

import { lookUp } from "./memo.js";

/** @type {Map<string, RegExp>} */
const compiled = new Map();

/** @type {(source: string, flags?: string) => RegExp} */
export const cuePattern = (source, flags = "i") => lookUp(compiled, source, () => new RegExp(source, flags));
