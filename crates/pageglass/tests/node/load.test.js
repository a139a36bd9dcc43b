// One MCP server under many calls at once.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connectTo, PATIENCE, page, project, serve } from "./support.js";

const NARROW = { width: [375], only: ["layout_overflow"], cause_time: 0 };

const servePlans = (t) =>
  serve(t, (request, response) =>
    response.end(page(`<div id="plan${request.url.slice(1)}" style="width: 900px">Plans</div>`)),
  );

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
