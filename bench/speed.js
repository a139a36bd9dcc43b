// Runs the parts of the speed benchmark that are named, or all. docs/figures.md has the method.

import { actions } from "./speed/actions.js";
import { cold, engines, warm } from "./speed/audits.js";
import { commands } from "./speed/commands.js";
import { crawl } from "./speed/crawl.js";
import { heading, row } from "./speed/timing.js";

/** @type {Record<string, () => Promise<import("./speed/audits.js").Summary>>} */
const PARTS = { cold, warm, actions, commands, engines, crawl };

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part ${unknown}. Name some of ${Object.keys(PARTS).join(", ")}, or none for all.`);
  process.exit(1);
}
const summary = [];
for (const name of named.length > 0 ? named : Object.keys(PARTS)) summary.push(...(await PARTS[name]()));
heading(["What", "Result", "Target"]);
summary.forEach(row);
