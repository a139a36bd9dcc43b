// One MCP server over many calls.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { connectTo, PATIENCE, page, project, serve } from "../support.js";

const NARROW = { width: [375], only: ["layout_overflow"], cause_time: 0 };

const PLANS = page(
  '<div id="plan" style="width: 900px">Plans</div><button onclick="console.log(++this.textContent)">1</button>',
);

test("five hundred calls leave the server's memory, threads and files flat", PATIENCE, async (t) => {
  const folder = project(t);
  // By default glibc keeps freed memory for each thread, which moves the figure by 7 MB either way.
  Object.assign(folder.env, { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "65536" });
  const [{ call, client }, url] = [await connectTo(folder), await serve(t, (_, response) => response.end(PLANS))];
  const round = async () => {
    const ok = async (name, args) => {
      const reply = await call(name, args);
      assert.ok(!reply.isError, reply.content[0].text);
      return reply.structuredContent;
    };
    const [{ id }] = (await ok("audit", { targets: url, ...NARROW })).findings;
    await ok("evidence", { id });
    for (let visit = 0; visit < 2; visit++) {
      await ok("goto", { url });
      await ok("screenshot", {});
      for (let turn = 0; turn < 11; turn++) {
        await (turn % 3 ? ok("inspect", {}) : ok("click", { selector: "button" }));
      }
    }
    await ok("rules", {});
    for (let again = 0; again < 21; again++) await ok("report", {});
  };
  const held = () => {
    const process = `/proc/${client.transport.pid}`;
    const megabytes = Number(readFileSync(`${process}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1]) / 1024;
    return { megabytes, files: readdirSync(`${process}/fd`).length, threads: readdirSync(`${process}/task`).length };
  };
  // Memory rises through the first rounds, of 50 calls each, and then levels off.
  for (let rounds = 0; rounds < 8; rounds++) await round();
  const seen = [held()];
  for (let rounds = 0; rounds < 10; rounds++) seen.push(await round().then(held));
  const [early, late, shown] = [seen[0], seen[10], JSON.stringify(seen)];
  assert.ok(late.files < early.files + 7 && late.threads < early.threads + 7, shown);
  // The heap also takes a rare step of about 1.5 MB, but a leak shows in every round.
  const gains = seen.slice(1).map(({ megabytes }, index) => megabytes - seen[index].megabytes);
  assert.ok(gains.sort((a, b) => a - b)[5] < 0.5, shown);
});
