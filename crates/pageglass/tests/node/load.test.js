// One MCP server under many calls.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectTo, PATIENCE, page, project, serve } from "./support.js";

const NARROW = { width: [375], only: ["layout_overflow"], cause_time: 0 };

const servePlans = (t) =>
  serve(t, (request, response) => {
    const wide = `<div id="plan${request.url.slice(1)}" style="width: 900px">Plans</div>`;
    response.end(page(`${wide}<button onclick="console.log(++this.textContent)">1</button>`));
  });

test("twenty audits at once each get their own result and run", PATIENCE, async (t) => {
  const [{ call, cwd }, url] = [await connectTo(project(t)), await servePlans(t)];
  const numbers = [...Array(20).keys()];
  const replies = await Promise.all(numbers.map((number) => call("audit", { targets: url + number, ...NARROW })));
  const results = replies.map((reply) => reply.structuredContent);
  assert.deepEqual(
    results.map(({ findings, error }) => findings?.[0].selector ?? error),
    numbers.map((number) => `#plan${number}`),
  );
  const stored = readdirSync(join(cwd, ".pageglass/runs")).sort();
  assert.deepEqual(stored, [".gitignore", ...results.map(({ run }) => run).sort()]);
});

test("five hundred calls leave the server's memory, threads and files flat", PATIENCE, async (t) => {
  const [{ call, client }, url] = [await connectTo(project(t)), await servePlans(t)];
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
    const folder = `/proc/${client.transport.pid}`;
    const megabytes = Number(readFileSync(`${folder}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1]) / 1024;
    return { megabytes, files: readdirSync(`${folder}/fd`).length, threads: readdirSync(`${folder}/task`).length };
  };
  for (let rounds = 0; rounds < 3; rounds++) await round();
  const early = held();
  for (let rounds = 3; rounds < 10; rounds++) await round();
  const late = held();
  const isFlat = Object.keys(early).every((measure) => late[measure] < early[measure] + 7);
  assert.ok(isFlat, JSON.stringify({ early, late }));
});
