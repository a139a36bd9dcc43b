// Times the other commands over the pipe, on a small page and on a large one.

import { inFreshFolder } from "../support.js";
import { PAGES } from "./pages.js";
import { heading, openPipe, row, timed } from "./timing.js";

/** @typedef {[name: string, args?: Record<string, unknown>][]} Calls */

/** @type {(url: string, id: string) => Calls} `id` is that of a finding with a fix. */
const callsOn = (url, id) => [
  ["report"],
  ["evidence", { ids: id }],
  ["fix"],
  ["recheck"],
  ["annotate"],
  ["accept"],
  ["approve"],
  ["visual-diff", { targets: url }],
  ["release-notes"],
  ["rules"],
  ["doctor"],
  ["goto", { url }],
  ["inspect"],
  ["hover", { selector: "h1" }],
  ["click", { selector: "h1" }],
  ["press", { key: "Tab" }],
  ["scroll", { direction: "down" }],
  ["diff"],
  ["text"],
  ["read"],
  ["extract"],
  ["styles", { selector: "h1" }],
  ["eval", { expression: "document.title" }],
  ["screenshot"],
  ["pdf"],
  ["console"],
  ["network"],
  ["context"],
  ["emulate", { device: "iPhone 15" }],
  ["reload"],
  ["trace", { url }],
  ["heap"],
];

/** @type {(url: string) => Promise<[string, number][]>} */
const timeAll = (url) =>
  inFreshFolder(async (cwd) => {
    const pipe = openPipe(cwd);
    try {
      const { findings } = await pipe.send("audit", { targets: url });
      const { id } = findings.find((/** @type {{ fix?: object }} */ { fix }) => fix);
      /** @type {[string, number][]} */
      const times = [];
      for (const [name, args] of callsOn(url, id))
        times.push([name, (await timed(() => pipe.send(name, args ?? {})))[0]]);
      return times;
    } finally {
      await pipe.close();
    }
  });

/** @returns {Promise<import("./audits.js").Summary>} */
export async function commands() {
  const names = ["container queries", "python3-doc"];
  const [small, large] = [await PAGES[names[0]](timeAll), await PAGES[names[1]](timeAll)];
  heading(["Over the pipe, in ms", ...names]);
  for (const [at, [name, seconds]] of small.entries())
    row([name, ...[seconds, large[at][1]].map((one) => Math.round(one * 1000))]);
  return [];
}
