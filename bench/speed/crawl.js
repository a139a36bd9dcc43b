// Crawls Debian's Python manual with this build and with the first release, and watches the memory.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { binary, inFreshFolder, near } from "../support.js";
import { PYTHON_DOCS } from "./pages.js";
import { heading, megabytesOf, row, run } from "./timing.js";

const RELEASE = "8f989cb";
const PAGES = process.env.CRAWL_PAGES ?? "200";
const SAMPLE_MS = 2000;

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

function releasedBinary() {
  const cwd = near(`../target/bench-${RELEASE}`);
  const built = `${cwd}/target/release/pageglass`;
  if (!existsSync(built)) {
    mkdirSync(cwd, { recursive: true });
    const input = execFileSync("git", ["archive", RELEASE], { cwd: near(".."), maxBuffer: Infinity });
    execFileSync("tar", ["x"], { cwd, input });
    execFileSync("cargo", ["build", "--locked", "--release", "--target-dir=target"], { cwd, stdio: "inherit" });
  }
  return built;
}

/** @type {(name: string, program: string) => ReturnType<typeof run>} */
async function crawlWith(name, program) {
  let [all, sampledAt] = [0, 0];
  const watch = (/** @type {number} */ id) => {
    if (performance.now() - sampledAt < SAMPLE_MS) return;
    sampledAt = performance.now();
    const shares = familyOf(id).map((member) => megabytesOf(member, "smaps_rollup", "Pss"));
    all = Math.max(
      all,
      shares.reduce((sum, share) => sum + share, 0),
    );
  };
  // The usual time would cut the sweep of the whole index short.
  const words = [program, "audit", PYTHON_DOCS, "--crawl", "--max-pages", PAGES, "--lockdown", "--timeout=600"];
  const crawled = await inFreshFolder((cwd) => run(words, cwd, watch));
  row([name, ...[crawled.seconds, crawled.megabytes, all, Buffer.byteLength(crawled.stdout)].map(Math.round)]);
  return crawled;
}

/** @returns {Promise<import("./audits.js").Summary>} */
export async function crawl() {
  const released = releasedBinary();
  heading([`${PAGES} pages`, "Seconds", "Own peak, MB", "With the browsers, MB", "Summary, bytes"]);
  const [now, then] = [await crawlWith("this build", binary), await crawlWith("the first release", released)];
  return [
    [`a crawl of ${PAGES} pages, as a share of the release's time`, (now.seconds / then.seconds).toFixed(2), "0.25"],
    ["our own memory in that crawl, in MB", now.megabytes.toFixed(0), "300"],
  ];
}
