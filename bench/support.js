// What the timing benchmarks share.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** @type {(path: string) => string} */
export const near = (path) => fileURLToPath(new URL(path, import.meta.url));
/** @type {(values: number[]) => number} */
export const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];

export const binary = process.env.PAGEGLASS_BINARY ?? near("../target/release/pageglass");
export const chromium = execFileSync("sh", ["-c", "command -v chromium-headless-shell"], { encoding: "utf8" }).trim();
