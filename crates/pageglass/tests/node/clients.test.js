// What MCP clients ask of a server beyond the protocol: an answer in time, a workspace, and an entry in their files.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, connectTo, outcomeOf, PATIENCE, page, project, REPOSITORY, serve } from "./support.js";

/** @import { TestContext } from "node:test" */

const OVERFLOW = page('<div id="plans" style="width: 900px">Plans</div>');
const NARROW = { width: [375], only: ["layout_overflow"], cause_time: 0 };

/** Its page /slow answers once it is let go. @param {TestContext} t */
async function slowSite(t) {
  const site = { asked: 0, letGo: () => {}, url: "" };
  const released = new Promise((resolve) => Object.assign(site, { letGo: resolve }));
  site.url = await serve(t, async (request, response) => {
    if (request.url === "/slow") await Promise.all([site.asked++, released]);
    response.setHeader("Content-Type", "text/html").end(OVERFLOW);
  });
  return site;
}

/** @type {(ask: () => Promise<any>, isEnough: (json: any) => unknown) => Promise<any>} */
async function repeat(ask, isEnough) {
  for (;;) {
    const reply = await ask();
    if (isEnough(reply.structuredContent)) return reply;
  }
}

test("a call that outlasts the client's patience tells what is done, and goes on", PATIENCE, async (t) => {
  const { call } = await connectTo(project(t), "--answer-within", "1");
  const site = await slowSite(t);
  const audit = { targets: [site.url, `${site.url}slow`], ...NARROW };
  const first = await call("audit", audit);
  const { job, running, incomplete, summary, findings } = first.structuredContent;
  assert.deepEqual([first.isError, running, incomplete, summary, findings], [false, true, true, undefined, undefined]);
  assert.match(first.content[0].text, new RegExp(`still running.*report.*${job}`, "s"));

  const early = await repeat(
    () => call("report", { job }),
    (json) => json.found_so_far.length && site.asked,
  );
  assert.match(early.content[0].text, /so far: critical layout_overflow/);
  assert.equal((await call("audit", audit)).structuredContent.job, job);
  assert.equal((await call("report", {})).structuredContent.job, job);
  assert.match((await call("recheck", {})).structuredContent.error, /an audit is still running/);
  assert.equal(site.asked, 1);
  site.letGo();
  const last = await repeat(
    () => call("audit", audit),
    (json) => !json.running,
  );
  assert.equal(last.structuredContent.summary.critical, 2);
  assert.match(last.structuredContent.earlier_call, /same call from \d+ s ago/);
  assert.equal((await call("report", { job })).structuredContent.run, last.structuredContent.run);
  assert.notEqual((await call("audit", audit)).structuredContent.run, last.structuredContent.run);
  assert.equal((await call("report", { job: "", stop: false, offset: 0 })).isError, false);
  assert.match((await call("report", { job: "job_99" })).structuredContent.error, /no job/);
});

test("a job that is stopped keeps the pages that it has finished", PATIENCE, async (t) => {
  const { call } = await connectTo(project(t), "--answer-within", "1");
  const site = await slowSite(t);
  const { job } = (await call("audit", { targets: [site.url, `${site.url}slow`], ...NARROW })).structuredContent;
  await repeat(
    () => call("report", { job }),
    (json) => json.done >= 1,
  );
  const stopped = await repeat(
    () => call("report", { job, stop: true }),
    (json) => !json.running,
  );
  assert.equal(stopped.structuredContent.error, "interrupted");
});

test(
  "a server in the root or a home folder refuses every call, unless it is given a workspace",
  PATIENCE,
  async (t) => {
    const folder = project(t);
    folder.env.HOME = folder.home;
    folder.write("index.html", OVERFLOW);
    for (const [cwd, what] of [
      ["/", /root of the disk/],
      [folder.home, /a home folder/],
    ]) {
      const refused = await (await connectTo({ ...folder, cwd: String(cwd) })).call("goto", {
        url: "project/index.html",
      });
      assert.equal(refused.isError, true);
      assert.match(refused.structuredContent.error, /** @type {RegExp} */ (what));
      assert.match(refused.structuredContent.hint, /--workspace/);
    }
    const { call } = await connectTo({ ...folder, cwd: "/" }, "--workspace", "~/project");
    assert.equal((await call("audit", { targets: "index.html", ...NARROW })).structuredContent.summary.critical, 1);
    assert.match((await call("audit", { targets: REPOSITORY })).structuredContent.error, /outside the workspace/);
    assert.ok(existsSync(join(folder.cwd, ".pageglass")) && !existsSync(join(folder.home, ".pageglass")));
    assert.match((await folder.json("rules", "--workspace", "nowhere")).error, /cannot enter the workspace nowhere/);

    folder.env.HOME = folder.cwd;
    const server = folder.start("mcp");
    server.stdin.end();
    const { code, stderr } = await outcomeOf(server);
    assert.deepEqual([code, /a home folder.*--workspace/.test(stderr)], [1, true]);
    assert.match((await folder.json("install", "--write")).error, /a home folder/);
  },
);

test("install prints each client's entry, and with --write the client can start it", PATIENCE, async (t) => {
  const folder = project(t);
  const read = (/** @type {string} */ file) => readFileSync(join(folder.cwd, file), "utf8");
  const { stdout } = await folder.run("install");
  assert.match(stdout, /\.mcp\.json.*"mcpServers".*\[mcp_servers\.pageglass\].*\.cursor.*"servers"/s);
  assert.deepEqual(readdirSync(folder.cwd), []);

  await folder.run("install", "--write");
  const skill = readFileSync(join(REPOSITORY, "skills/pageglass/SKILL.md"), "utf8");
  for (const place of [".claude", ".agents", ".cursor", ".github"]) {
    assert.equal(read(`${place}/skills/pageglass/SKILL.md`), skill);
  }
  assert.deepEqual(JSON.parse(read(".mcp.json")).mcpServers.pageglass, {
    type: "stdio",
    command: BINARY,
    args: ["mcp"],
  });
  const entry = JSON.parse(read(".vscode/mcp.json")).servers.pageglass;
  assert.deepEqual(JSON.parse(read(".cursor/mcp.json")).mcpServers.pageglass, entry);
  const [, ...flags] = entry.args.map((/** @type {string} */ word) => word.replace(/\$\{workspaceFolder}/, folder.cwd));
  const { call } = await connectTo({ ...folder, cwd: "/" }, ...flags);
  assert.equal((await call("rules", {})).isError, false);

  folder.env.PATH = dirname(BINARY);
  assert.equal((await folder.json("install", "codex")).command, "pageglass");
});

test("install keeps all else that is in a client's files, and writes none if one is broken", PATIENCE, async (t) => {
  const { write, json, cwd } = project(t);
  const read = (/** @type {string} */ file) => readFileSync(join(cwd, file), "utf8");
  const editor =
    '\ufeff{\r\n\t// Ours\r\n\t"inputs": [],\r\n\t"servers": {\r\n\t\t"db": { "command": "db" },\r\n\t},\r\n}\r\n';
  const codex = '# Ours\nmodel = "o"   # pinned\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\nbell = true\n';
  const own = { command: "/gone/pageglass", args: ["mcp", "--lockdown"], env: { A: "1" } };
  write(".vscode/mcp.json", editor);
  write(".codex/config.toml", codex);
  write(".mcp.json", JSON.stringify({ mcpServers: { pageglass: own } }));
  chmodSync(join(cwd, ".mcp.json"), 0o600);
  write(".claude/skills/pageglass/SKILL.md", "Our own words");
  write(".cursor/mcp.json", '{ "mcpServers": [] }');
  assert.match((await json("install", "--write")).error, /\.cursor\/mcp\.json: its mcpServers is not an object/);
  assert.equal(read(".codex/config.toml"), codex);

  write(".cursor/mcp.json", "");
  const { clients } = await json("install", "--write");
  assert.equal(read(clients[0].skill.backup), "Our own words");
  assert.deepEqual(JSON.parse(read(".mcp.json")).mcpServers.pageglass, { ...own, command: BINARY, type: "stdio" });
  assert.equal(statSync(join(cwd, ".mcp.json")).mode & 0o777, 0o600);
  assert.equal(read(".vscode/mcp.json").replace(/\t\t"pageglass": {[^}]*}"[^}]*},\r\n/, ""), editor);
  assert.equal(read(".codex/config.toml").replace(/\[mcp_servers\.pageglass]\n(\w.*\n)+\n/, ""), codex);
  const again = (await json("install", "--write")).clients;
  assert.ok(again.every((/** @type {any} */ one) => one.config.change === "unchanged" && !one.skill.backup));
});

test("install leaves an entry that is a wrapper, a URL or has its workspace, and minds links", PATIENCE, async (t) => {
  const { write, json, cwd } = project(t);
  const entryIn = (/** @type {string} */ file) =>
    JSON.parse(readFileSync(join(cwd, file), "utf8")).mcpServers.pageglass;
  for (const pageglass of [
    { type: "stdio", command: "sh", args: ["-lc", "pageglass mcp --lockdown"] },
    { type: "http", url: "http://localhost:9/mcp" },
    { type: "stdio", command: BINARY, args: ["mcp"], env: { PAGEGLASS_WORKSPACE: "web" } },
  ]) {
    write(".cursor/mcp.json", JSON.stringify({ mcpServers: { pageglass } }));
    await json("install", "cursor", "--write");
    assert.deepEqual(entryIn(".cursor/mcp.json"), pageglass);
  }
  write(".cursor/mcp.json", "{}");
  symlinkSync(".cursor/mcp.json", join(cwd, ".mcp.json"));
  write(".codex", "");
  assert.match((await json("install", "--write")).error, /\.codex is a file/);
  assert.ok(!existsSync(join(cwd, ".claude")));
  await json("install", "claude-code", "cursor", "--write");
  assert.deepEqual(entryIn(".mcp.json").args, ["mcp"]);
});
