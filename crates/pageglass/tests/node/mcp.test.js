// The MCP server, as the official TypeScript client sees it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { connectTo, PATIENCE, page, project, REPOSITORY, serve, shownByCodex, waitUntil } from "./support.js";

/** @import { TestContext } from "node:test" */

const OVERFLOW = page('<div id="plans" style="width: 900px">Plans</div>');
const NARROW = { width: [375], only: ["layout_overflow"] };

/** @type {(home: string) => string[]} */
const profilesIn = (home) => readdirSync(home).filter((name) => name.startsWith("pageglass-profile-"));

/** A client shows its model one part or the other. @type {(reply: any) => void} */
function assertWithinBudget(reply) {
  for (const part of [reply.content[0].text, JSON.stringify(reply.structuredContent)]) {
    assert.ok(Buffer.byteLength(part) <= 4000, `${Buffer.byteLength(part)} bytes: ${part}`);
  }
}

/** @type {(base64: string) => number[]} */
const pngSize = (base64) => [16, 20].map((offset) => Buffer.from(base64, "base64").readUInt32BE(offset));

/** @type {(t: TestContext, ...flags: string[]) => ReturnType<typeof connectTo>} */
const connect = (t, ...flags) => connectTo(project(t), ...flags);

/** A page that never loads, and word of when the browser asked for it and gave up. @param {TestContext} t */
async function stalledPage(t) {
  const seen = { asked: false, left: false };
  const url = await serve(t, (_, response) => {
    seen.asked = true;
    response.on("close", () => Object.assign(seen, { left: true }));
  });
  return { url, seen };
}

test("the everyday tools fit in 10 KB, and all have plain, flat schemas", PATIENCE, async (t) => {
  /** @type {(...flags: string[]) => Promise<any[]>} */
  const listed = async (...flags) => (await (await connect(t, ...flags)).client.listTools()).tools;
  const [everyday, acting, all] = [await listed(), await listed("--tools", "act"), await listed("--tools", "all")];
  const wanted = "audit batch click evidence fill fix goto inspect press recheck report rules screenshot wait";
  assert.equal(
    everyday
      .map(({ name }) => name)
      .sort()
      .join(" "),
    wanted,
  );
  assert.ok(JSON.stringify({ tools: everyday }).length <= 10_000);
  assert.deepEqual(
    ["drag", "eval"].map((name) => acting.some((tool) => tool.name === name)),
    [true, false],
  );
  const throughBatch = everyday.find(({ name }) => name === "batch").description.split(/[:,] /);
  for (const { name, description, inputSchema } of all) {
    assert.ok(description && (wanted.split(" ").includes(name) || throughBatch.includes(name)), name);
    assert.doesNotMatch(JSON.stringify(inputSchema), /"(\$schema|\$ref|\$defs|anyOf|oneOf|allOf)"|null/, name);
    for (const [key, property] of Object.entries(/** @type {Record<string, any>} */ (inputSchema.properties))) {
      // Commands, fields and a page's own arguments are objects by nature.
      const holdsObjects = /^(batch.commands|(flow|trace|heap).steps|fill-form.fields|webmcp.args)$/.test(
        `${name}.${key}`,
      );
      const type = (property.items ?? property).type;
      assert.match(type, holdsObjects ? /^object$/ : /^(string|integer|number|boolean)$/, `${name}.${key}`);
      assert.ok(property.description, `${name}.${key}`);
    }
  }
});

test("a page is driven within the budget, and files stay where they may", PATIENCE, async (t) => {
  const { call, write, home, cwd } = await connect(t);
  const rows = Array.from({ length: 2000 }, (_, row) => `<p><a href="/${row}">Row "${row}"</a></p>`).join("");
  write("index.html", page(`<button onclick="this.append('!')">Go</button><input type="file">${rows}`));
  write("../private.txt", "private");
  assert.equal((await call("goto", { url: "index.html" })).structuredContent.status, 200);
  const first = await call("inspect", {});
  assertWithinBudget(first);
  const [, offset] = /ask again with offset (\d+)/.exec(first.content[0].text) ?? [];
  const second = await call("inspect", { offset: Number(offset) });
  assert.match(second.content[0].text, new RegExp(`\n uid=n\\d+ link "Row "${Number(offset) - 4}""`));

  const { snapshot, next_offset } = first.structuredContent;
  assert.equal(snapshot.split("\n").length, next_offset);
  assert.ok(snapshot.length > 3000 && first.content[0].text.length > 3000);

  const click = await call("click", { uid: /(n\d+) button "Go"/.exec(first.content[0].text)?.[1] });
  assert.deepEqual([click.isError, click.structuredContent.verdict], [false, "changed"]);
  assert.equal((await call("click", { selector: "a" })).isError, true);

  await call("batch", { commands: [{ cmd: "emulate", width: 1200, height: 900, scale: 3 }] });
  for (const full_page of [false, true]) {
    const shot = await call("screenshot", { full_page });
    const { width, height, path } = shot._meta["pageglass/json"];
    assert.ok(shownByCodex(shot)[1].type === "image" && path.startsWith(join(cwd, ".pageglass")));
    assert.equal(Math.max(width, height), 1560);
  }
  const commands = [
    { cmd: "upload", selector: "input", files: [join(home, "private.txt")] },
    { cmd: "screenshot", path: join(home, "out.png") },
    { cmd: "pdf", path: "../../../out.pdf" },
    { cmd: "text" },
    { cmd: "inspect" },
  ];
  const batch = await call("batch", { commands });
  assertWithinBudget(batch);
  assert.match(batch.content[0].text, /^failed: 1, 2, 3;.*outside the workspace.*4\. text: .*5\. inspect: /s);
  assert.deepEqual(
    readdirSync(home).filter((name) => name.startsWith("out.")),
    [],
  );
});

test("an audit reports progress, and leads to its screenshot and its evidence", PATIENCE, async (t) => {
  const { client, call, write } = await connect(t);
  write("index.html", page('<div id="plans" style="width: 900px; height: 3000px">Plans</div>'));
  /** @type {number[]} */
  const steps = [];
  const onprogress = (/** @type {{ progress: number }} */ { progress }) => steps.push(progress);
  const audit = await call("audit", { targets: ["index.html"], ...NARROW }, { onprogress });
  assert.equal(audit.isError, false);
  assert.ok(steps.length > 1 && steps.every((step, index) => index === 0 || step > steps[index - 1]), `${steps}`);
  const [finding] = audit.structuredContent.findings;
  assert.deepEqual([finding.rule, finding.selector], ["layout_overflow", "#plans"]);
  const [words, link] = audit.content;
  assert.ok(words.text.includes(finding.id));

  assert.equal(link.type, "resource_link");
  assert.ok((await client.listResources()).resources.some(({ uri }) => uri === link.uri));
  const [screenshot] = /** @type {any[]} */ ((await client.readResource({ uri: link.uri })).contents);
  assert.deepEqual(pngSize(screenshot.blob), [775, 1560]);

  const evidence = await call("evidence", { ids: [finding.id] });
  assert.equal(evidence._meta["pageglass/json"].evidence[0].metric.value, 541);
  const crop = shownByCodex(evidence)[1];
  assert.deepEqual([crop.type, crop.mimeType], ["image", "image/png"]);
  assert.ok(pngSize(crop.data).every((side) => side > 100 && side <= 1560));
});

test("rules lists and explains within the budget", PATIENCE, async (t) => {
  const { call } = await connect(t);
  const list = await call("rules", {});
  assertWithinBudget(list);
  assert.match(list.content[0].text, /contrast_low/);
  assert.ok(list.structuredContent.categories.accessibility.includes("contrast_low"));
  assert.deepEqual((await call("rules", { name: "contrast_low" })).structuredContent.category, "accessibility");
});

test("a long reply holds ten groups in each part, and report pages through the rest", PATIENCE, async (t) => {
  const { call, write } = await connect(t);
  const errors = Array.from({ length: 40 }, (_, index) => `${"注文".repeat(60)} ${"x".repeat(index + 1)}`);
  write("index.html", page(`<script>for (const text of ${JSON.stringify(errors)}) console.error(text)</script>`));
  let reply = await call("audit", { targets: "index.html", only: "console", width: [375, 768, 1440] });
  const ids = new Set();
  for (;;) {
    assertWithinBudget(reply);
    const { findings, left_out: rest } = reply.structuredContent;
    for (const { id } of findings) ids.add(id);
    assert.ok(findings.every((/** @type {any} */ { id }) => reply.content[0].text.includes(id)));
    assert.ok(findings.length >= 10 || !rest, `${findings.length} groups`);
    if (!rest) break;
    reply = await call("report", { offset: rest.report_offset });
  }
  assert.equal(ids.size, errors.length);
});

test("info is counted until a call asks for it", PATIENCE, async (t) => {
  const { call, write } = await connect(t);
  write("index.html", page("<p>It has enough text not to count as blank.</p>"));
  const { content, structuredContent: counted } = await call("audit", { targets: "index.html", quick: true });
  assert.deepEqual([counted.findings, counted.info.security], [[], 3]);
  assert.match(content[0].text, /info: true/);
  assert.equal((await call("report", { info: true })).structuredContent.findings.length, counted.summary.info);
});

test("a reply about many failed pages and the demo site fits 4 KB", PATIENCE, async (t) => {
  const { call, cwd } = await connect(t, "--lockdown");
  cpSync(join(REPOSITORY, "demo"), join(cwd, "demo"), { recursive: true });
  const missing = Array.from({ length: 30 }, (_, index) => `${"見本".repeat(30)}/${"頁".repeat(60)}${index}.html`);
  const reply = await call("audit", { targets: ["demo", ...missing], width: [375] });
  assertWithinBudget(reply);
  assert.equal(reply.structuredContent.pages[0].status, "failed");
  const { findings, errors, more_pages } = reply.structuredContent;
  assert.ok(findings.length > 0 && more_pages > 0);
  assert.match(errors.join("\n"), /no such file.*`report --pages`/s);
  assert.equal((await call("report", { offset: 1000 })).structuredContent.left_out, undefined);
  let [pages, offset] = ["", 0];
  while (offset !== undefined) {
    const { structuredContent: listed } = await call("report", { pages: true, offset });
    [pages, offset] = [pages + listed.pages, listed.next_offset];
  }
  assert.equal(pages.match(/no such file/g)?.length, missing.length);
  await call("audit", { targets: missing[0] });
  assert.match((await call("report", { pages: true })).structuredContent.note, /no such file/);
});

test("the browser stays warm, and audits share no storage", PATIENCE, async (t) => {
  const { call, home } = await connect(t);
  const script = '<script>console.error("seen", localStorage.seen, document.cookie); localStorage.seen = 1; ';
  const url = await serve(t, (_, response) => response.end(page(`${script}document.cookie = "a=1"</script>`)));
  assert.deepEqual(profilesIn(home), []);
  const audit = async () =>
    (await call("audit", { targets: [url], quick: true })).structuredContent.findings[0].message;
  const [first, profiles] = [await audit(), profilesIn(home)];
  assert.equal(profiles.length, 1);
  assert.deepEqual([await audit(), profilesIn(home)], [first, profiles]);
  // Audits that overlap get a browser each, up to one for a core.
  assert.deepEqual(await Promise.all([audit(), audit(), audit()]), [first, first, first]);
  const warm = profilesIn(home);
  assert.ok(warm.includes(profiles[0]) && warm.length <= Math.min(3, availableParallelism()), String(warm));
  assert.deepEqual([await audit(), profilesIn(home)], [first, warm]);
});

test("a cancelled audit closes its page, stores nothing, and leaves the server working", PATIENCE, async (t) => {
  const { call, write, cwd } = await connect(t);
  const { url, seen } = await stalledPage(t);
  const controller = new AbortController();
  const cancelled = assert.rejects(call("audit", { targets: [url] }, { signal: controller.signal }));
  await waitUntil("the page is asked for", () => seen.asked);
  controller.abort();
  await cancelled;
  await waitUntil("the browser lets go", () => seen.left);
  write("index.html", OVERFLOW);
  const { run } = (await call("audit", { targets: ["index.html"], ...NARROW })).structuredContent;
  assert.deepEqual(readdirSync(join(cwd, ".pageglass/runs")).sort(), [".gitignore", run]);
});

test("bad arguments are tool errors that say what to do", PATIENCE, async (t) => {
  const { call } = await connect(t);
  for (const [args, error] of /** @type {[Record<string, unknown>, RegExp][]} */ ([
    [{}, /nothing to audit/],
    [{ url: "index.html" }, /unknown field `url`\. It takes: targets, /],
    [{ targets: ["index.html"], width: ["wide"] }, /width/],
    [{ targets: ["index.html"], only: ["contrast"] }, /Did you mean contrast_low/],
    [{ targets: ["index.html"] }, /no such file/],
    [{ targets: ["index.html"], ["long".repeat(5000)]: 1 }, /unknown field|bad arguments/],
  ])) {
    const reply = await call("audit", args);
    assert.deepEqual([reply.isError, reply.structuredContent.ok], [true, false]);
    assert.match(reply.content[0].text, error);
    assert.ok(reply.structuredContent.hint);
    assertWithinBudget(reply);
  }
  await assert.rejects(call("doctor", {}), /no tool named/);
});

test("files outside the workspace are refused", PATIENCE, async (t) => {
  const { client, call, write, home, cwd } = await connect(t);
  const outside = join(home, "outside.html");
  write("../outside.html", page("<p>Private</p>"));
  symlinkSync(outside, join(cwd, "link.html"));
  for (const target of ["../outside.html", "../absent.html", outside, `file://${outside}`, "link.html"]) {
    assert.match((await call("audit", { targets: [target] })).structuredContent.error, /outside the workspace/, target);
  }
  write("index.html", page('<iframe title="Linked" src="link.html"></iframe>'));
  assert.match((await call("audit", { targets: ["index.html"], source: home })).content[0].text, /outside the work/);
  assert.match((await call("audit", { targets: ["index.html"], quick: true })).content[0].text, /link.html .* 404/);
  await assert.rejects(
    client.readResource({ uri: "pageglass://runs/../../../outside.html" }),
    /not a name in the store/,
  );
});

test("a call cannot turn off the lockdown that the server was started with", PATIENCE, async (t) => {
  const { call, write } = await connect(t, "--lockdown");
  let reached = 0;
  const other = await serve(t, (_, response) => response.end(`${reached++}`));
  write("index.html", page(`<script src="${other}"></script>`));
  const audit = { targets: ["index.html"], quick: true, info: true };
  assert.match((await call("audit", { ...audit, lockdown: false })).content[0].text, /origin_blocked/);
  assert.equal(reached, 0);
});

test("stdout holds only protocol, and closing stdin ends the server in the middle of a call", PATIENCE, async (t) => {
  const { start, write, home } = project(t);
  const { url, seen } = await stalledPage(t);
  write("index.html", page("<script>console.log('noise'); console.error('more noise')</script>"));
  const server = start("mcp");
  /** @type {string[]} */
  const lines = [];
  createInterface(server.stdout).on("line", (line) => lines.push(line));
  const send = (/** @type {object} */ message) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  /** @type {(id: number, target: string) => object} */
  const audit = (id, target) => ({
    id,
    method: "tools/call",
    params: { name: "audit", arguments: { targets: target } },
  });
  const clientInfo = { name: "test", version: "1" };
  send({ id: 1, method: "initialize", params: { protocolVersion: "2024-11-05", capabilities: {}, clientInfo } });
  send({ method: "notifications/initialized" });
  server.stdin.write("this is not JSON\n");
  send(audit(2, "index.html"));
  await waitUntil("the audit is answered", () => lines.some((line) => line.includes("more noise")));
  send(audit(3, url));
  await waitUntil("the page is asked for", () => seen.asked);
  server.stdin.end();
  assert.deepEqual(await once(server, "close"), [0, null]);
  const messages = lines.map((line) => JSON.parse(line));
  for (const { jsonrpc } of messages) assert.equal(jsonrpc, "2.0");
  // This revision of the protocol has no resource links.
  assert.equal(messages.find(({ id }) => id === 2).result.content.length, 1);
  assert.match(messages.find(({ id }) => id === 3).result.content[0].text, /interrupted/);
  assert.deepEqual(profilesIn(home), []);
});

test("recheck says that an edit fixed a finding", PATIENCE, async (t) => {
  const { call, write } = await connect(t);
  write("index.html", OVERFLOW);
  const [{ id }] = (await call("audit", { targets: ["index.html"], ...NARROW })).structuredContent.findings;
  write("index.html", OVERFLOW.replace("width: 900px", "max-width: 900px"));
  const reply = await call("recheck", { ids: [id] });
  assertWithinBudget(reply);
  const [{ message, was, ...result }, ...others] = reply.structuredContent.results;
  assert.deepEqual([result, others], [{ id, rule: "layout_overflow", status: "fixed", count: 1 }, []]);
  assert.ok(reply.content[0].text.includes(message) && reply.content[0].text.includes(`was ${was}`));
  assert.deepEqual(reply.structuredContent.new, []);
});

test("fix gives its diff whole or as a file, and writes only in the workspace", PATIENCE, async (t) => {
  const { call, client, write, cwd, home } = await connect(t);
  const { tools } = await client.listTools();
  assert.equal(tools.find(({ name }) => name === "fix")?.annotations?.destructiveHint, true);
  const sheet = `.a {\twidth: 600px }\r\n\r\n\r\n/* ${"long ".repeat(700)}*/\r\n.b { width: 610px }\r\n`;
  write("site.css", sheet);
  write("index.html", page('<link rel="stylesheet" href="site.css"><p class="a">One</p><p class="b">Two</p>'));
  const asked = { targets: "index.html", only: "layout_overflow", width: 375, cause_time: 200 };
  const { findings, report } = (await call("audit", asked)).structuredContent;
  const short = await call("fix", { ids: findings.find((/** @type {any} */ one) => one.selector === "p.a").id });
  assert.match(short.structuredContent.diff, /\+\.a \{\tmax-width: 600px \}\r\n/);
  assert.ok(short.content[0].text.startsWith(short.structuredContent.diff));
  const long = await call("fix", {});
  assertWithinBudget(long);
  assert.equal(long.structuredContent.diff, undefined);
  assert.equal(readFileSync(long.structuredContent.diff_file, "utf8").match(/^\+.*max-width/gm)?.length, 2);

  const file = report.replace("report.html", "run.json");
  const stored = JSON.parse(readFileSync(file, "utf8"));
  write("../site.css", sheet);
  writeFileSync(file, JSON.stringify({ ...stored, options: { ...stored.options, source: home } }));
  assert.match((await call("fix", { write: true })).structuredContent.error, /outside the workspace/);
  writeFileSync(file, JSON.stringify(stored));
  assert.equal((await call("fix", { write: true })).structuredContent.recheck.fixed, 2);
  assert.equal(readFileSync(join(cwd, "site.css"), "utf8"), sheet.replaceAll("width", "max-width"));
});

test("verbs that are sent together run in their order, and other calls do not wait for them", PATIENCE, async (t) => {
  const { call, write } = await connect(t, "--verdict=off");
  write("index.html", page("<script>order = []</script>"));
  const numbers = Array.from({ length: 30 }, (_, number) => number);
  const push = (/** @type {number} */ number) => ({ expression: `order.push(${number})` });
  await Promise.all([
    call("goto", { url: "index.html" }),
    call("click", { nonsense: true }),
    ...numbers.map((number) =>
      number % 3 ? call("eval", push(number)) : call("batch", { commands: [{ cmd: "eval", ...push(number) }] }),
    ),
  ]);
  assert.deepEqual((await call("eval", { expression: "order" })).structuredContent.result, numbers);

  const { url, seen } = await stalledPage(t);
  const cancel = new AbortController();
  const stuck = call("goto", { url }, { signal: cancel.signal }).catch(() => "cancelled");
  await waitUntil("the page is asked for", () => seen.asked);
  assert.ok(!(await call("rules", { name: "console" })).isError);
  cancel.abort();
  assert.equal(await stuck, "cancelled");
  assert.ok(!(await call("goto", { url: "index.html" })).isError);
});

test("a rule that could have failed the run and was cut short makes the reply incomplete", PATIENCE, async (t) => {
  const { call, write } = await connect(t);
  write("index.html", page('<script>for (let n = 0; n < 3000; n++) console.warn("Old call")</script>'));
  const audit = async (/** @type {string} */ limit) =>
    (await call("audit", { targets: "index.html", width: 375, only: "console", fail_on: limit })).structuredContent;
  assert.deepEqual([(await audit("warning")).incomplete, (await audit("critical")).incomplete], [true, undefined]);
  assert.match((await call("recheck", { repeat_writes: true })).structuredContent.hint, /through `batch`/);
});

test(
  "ten groups fit beside long paths and failed pages, and a batch's long result has the room",
  PATIENCE,
  async (t) => {
    const { call, write } = await connect(t);
    const file = `${"marketing-and-landing-pages/".repeat(4)}index.html`;
    const errors = Array.from(
      { length: 12 },
      (_, n) => `console.error("${"Prices are late. ".repeat(9)}${"x".repeat(n)}")`,
    );
    write(file, page(`<script>${errors.join("\n")}</script>`));
    const audit = await call("audit", { targets: [file, `a/${file}`, `b/${file}`], only: "console", width: 375 });
    assertWithinBudget(audit);
    assert.equal(audit.structuredContent.findings.length, 10);
    assert.equal(audit.structuredContent.findings[0].id, /fnd_\w+/.exec(audit.content[0].text)?.[0]);

    const long = { cmd: "eval", expression: "'row '.repeat(5000)" };
    const batch = await call("batch", {
      commands: [{ cmd: "goto", url: file }, long, { cmd: "eval", expression: "1" }],
    });
    assertWithinBudget(batch);
    assert.ok(JSON.stringify(batch.structuredContent).length > 3500, JSON.stringify(batch.structuredContent));
  },
);
