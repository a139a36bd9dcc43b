// Copies an app to where it can run, with or without the bugs that bugs/NAME.json lists.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * A model-labelled bug.
 * @typedef {object} Bug
 * @property {string} name
 * @property {string} route
 * @property {string[]} rules any of them may report it
 * @property {"cause" | "source"} field the part of the finding that should name the line: `cause` for a fault in CSS
 * @property {string} file
 * @property {[string, string]} replace the sound text, and what is planted in its place
 * @property {(string | [string, string])[]} lines each right line, as a text on it: in `file`, or `[file, text]`
 */

const here = import.meta.dirname;

/** @param {string} app @returns {Bug[]} */
export const bugsOf = (app) => JSON.parse(readFileSync(join(here, "bugs", `${app}.json`), "utf8"));

/** Where the only `part` of `text` starts. @param {string} text @param {string} part */
function only(text, part) {
  const at = text.indexOf(part);
  assert.ok(at >= 0 && at === text.lastIndexOf(part), `not there exactly once: ${part}`);
  return at;
}

/** @param {string} app @param {string} folder */
export function copy(app, folder) {
  cpSync(join(here, app), folder, { recursive: true });
  // Turbopack refuses a symbolic link that leads out of the project, and a hard link cannot lead to another disk.
  const isOnOneDisk = statSync(here).dev === statSync(folder).dev;
  execFileSync("cp", [isOnOneDisk ? "-al" : "-a", join(here, "node_modules"), join(folder, "node_modules")]);
}

/** @param {Bug[]} bugs @param {string} folder */
export function plant(bugs, folder) {
  for (const { file, replace } of bugs) {
    const [sound, planted] = replace;
    const text = readFileSync(join(folder, file), "utf8");
    const at = only(text, sound);
    writeFileSync(join(folder, file), text.slice(0, at) + planted + text.slice(at + sound.length));
  }
}

/** Each `file:line` that is right for a bug, once all are planted. @param {Bug} bug @param {string} folder */
export function rightLines(bug, folder) {
  return bug.lines.map((line) => {
    const [file, part] = typeof line === "string" ? [bug.file, line] : line;
    const text = readFileSync(join(folder, file), "utf8");
    return `${file}:${text.slice(0, only(text, part)).split("\n").length}`;
  });
}
