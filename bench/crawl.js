// Crawls Debian's Python manual to 20 and to 200 pages, and watches the memory. docs/figures.md has the method.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { binary } from "./support.js";

const SITE = "/usr/share/doc/python3/html";
const SAMPLE_MS = 2000;

/** @type {(id: number, file: string, key: string) => number} */
function megabytesOf(id, file, key) {
  try {
    return (
      Number(new RegExp(`^${key}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${id}/${file}`, "utf8"))?.[1] ?? 0) / 1024
    );
  } catch {
    return 0;
  }
}

/** @type {(id: number) => number[]} */
function familyOf(id) {
  try {
    const lists = readdirSync(`/proc/${id}/task`).map((task) =>
      readFileSync(`/proc/${id}/task/${task}/children`, "utf8"),
    );
    return [id, ...lists.join(" ").split(" ").filter(Boolean).map(Number).flatMap(familyOf)];
  } catch {
    return [];
  }
}

console.log("| Pages | Seconds | Own peak, MB | With the browser, MB | Summary, bytes |\n|---|---|---|---|---|");
for (const pages of [20, 200]) {
  const [cwd, start] = [mkdtempSync(join(tmpdir(), "pageglass-bench-")), performance.now()];
  const flags = ["--crawl", "--max-pages", String(pages), "--lockdown", ...process.argv.slice(2)];
  const child = spawn(binary, ["audit", SITE, ...flags], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const id = child.pid ?? 0;
  let [own, all] = [0, 0];
  const samplers = [
    setInterval(() => (own = Math.max(own, megabytesOf(id, "status", "VmHWM"))), 10),
    setInterval(() => {
      const shares = familyOf(id).map((member) => megabytesOf(member, "smaps_rollup", "Pss"));
      all = Math.max(
        all,
        shares.reduce((sum, share) => sum + share, 0),
      );
    }, SAMPLE_MS),
  ];
  const [summary] = await Promise.all([text(child.stdout), once(child, "exit")]);
  samplers.forEach(clearInterval);
  const figures = [pages, (performance.now() - start) / 1000, own, all, Buffer.byteLength(summary)];
  console.log(`| ${figures.map(Math.round).join(" | ")} |`);
  console.error(summary);
  rmSync(cwd, { recursive: true, force: true });
}
