// A real React app, walked through a sign-in, a modal, an upload and a download: audited there, rechecked from a
// fresh process, and exported as a Playwright test.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { createServer } from "vite";
import { PATIENCE, project, REPOSITORY, waitUntil } from "../support.js";

/** @import { TestContext } from "node:test" */

const PASSWORD = "tr0ub4dor-horse";

/** @type {import("vite").Plugin} */
const sessions = {
  name: "sessions",
  configureServer({ middlewares }) {
    middlewares.use("/api/session", async (request, response) => {
      response.writeHead((await text(request)) === PASSWORD ? 200 : 401).end("{}");
    });
  },
};

/** @param {TestContext} t */
async function desk(t) {
  const app = project(t);
  cpSync(new URL("desk", import.meta.url), app.cwd, { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(app.cwd, "node_modules"));
  app.write("lunch.txt", "soup and bread");
  const server = await createServer({
    root: app.cwd,
    cacheDir: join(app.home, "vite"),
    configFile: false,
    logLevel: "silent",
    plugins: [sessions],
    server: { host: "127.0.0.1", port: 0, watch: { ignored: ["**/.pageglass/**"] } },
  });
  await server.listen();
  app.beforeRemoval(() => server.close());
  return { app, server, url: server.resolvedUrls?.local[0] };
}

/** @param {ReturnType<typeof project>} app */
function pipe(app) {
  const child = app.start("pipe");
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  /** @type {(cmd: string, fields?: object) => Promise<any>} */
  const send = async (cmd, fields) => {
    child.stdin.write(`${JSON.stringify({ cmd, ...fields })}\n`);
    const { value } = await replies.next();
    assert.ok(JSON.parse(value).ok && !value.includes(PASSWORD), value);
    return JSON.parse(value);
  };
  /** @type {(words: string) => Promise<{ uid: string | undefined }>} */
  const find = async (words) => {
    const line = (await send("inspect")).snapshot.split("\n").find((/** @type {string} */ one) => one.includes(words));
    return { uid: /uid=(\w+)/.exec(line)?.[1] };
  };
  return { send, find, end: () => once(child.stdin.end() && child, "exit") };
}

test("a state behind a sign-in is audited, rechecked and exported", PATIENCE, async (t) => {
  const { app, server, url } = await desk(t);
  const { send, find, end } = pipe(app);
  await send("goto", { url });
  await send("wait", { what: "text", pattern: "Password", timeout: 120 });
  await send("fill", { ...(await find('textbox "Email')), value: "ann@example.com" });
  await send("fill", { ...(await find('textbox "Password')), value: PASSWORD });
  await send("assert", { what: "value", name: "Email", equals: "ann@example.com" });
  await send("assert", { what: "state", role: "button", name: "Sign in", state: "enabled" });
  await send("click", { role: "button", name: "Sign in" });
  await send("wait", { what: "text", pattern: "Signed in as ann@example.com" });

  const { errors } = await send("click", { text: "Archive" });
  assert.match(errors[0].message, /the archive is not ready/);
  assert.equal(errors[0].source, "src/Desk.jsx:8");

  await send("click", await find('button "Add'));
  await send("upload", { selector: "input[type=file]", files: ["lunch.txt"] });
  await send("wait", { what: "text", pattern: "It says: soup and bread" });
  await send("assert", { what: "text", selector: "dialog", contains: "soup and" });
  await send("wait", { what: "url", pattern: "127.0.0.1:*/" });
  const saved = await send("download", { role: "button", name: "Download a copy" });
  assert.equal(readFileSync(saved.path, "utf8"), "SOUP AND BREAD");

  const run = await send("audit", { live: true, width: [375, 1440], only: ["contrast_low"], cause_time: 120 });
  const [finding, ...others] = run.findings;
  assert.deepEqual([finding.state, others], ["live-new-receipt", []]);
  assert.equal(`${finding.cause.file}:${finding.cause.line}`, "src/Receipt.module.css:3");
  await send("macro", { action: "record", name: "receipt" });
  await end();

  await t.test("recheck replays the steps in a fresh process", async () => {
    const recheck = async () => (await app.json("recheck", finding.id, "--var", `password=${PASSWORD}`)).results[0];
    const before = await recheck();
    assert.equal(before.status, "unchanged", before.reason);
    let isSeen = false;
    server.watcher.on("all", (_, file) => {
      isSeen ||= file.endsWith("Receipt.module.css");
    });
    execFileSync("git", ["apply", "-"], { cwd: app.cwd, input: finding.fix.patch });
    await waitUntil("Vite has seen the edit", () => isSeen);
    const after = await recheck();
    assert.equal(after.status, "fixed", after.reason);
  });

  await t.test("the exported test passes, and fails with a wrong password", async () => {
    const { source, untranslated } = await app.json("macro", "export", "receipt");
    assert.deepEqual(untranslated, []);
    assert.ok(!source.includes(PASSWORD));
    app.write("receipt.spec.mjs", source);
    const [{ path }] = (await app.json("doctor")).checks;
    const use = { launchOptions: { executablePath: path } };
    /** @type {(password: string, patience: number) => Promise<{ stdout: string }>} */
    const playwright = (password, patience) => {
      const config = { testMatch: "receipt.spec.mjs", timeout: 0, expect: { timeout: patience }, use };
      app.write("playwright.config.mjs", `export default ${JSON.stringify(config)};`);
      const program = join(REPOSITORY, "node_modules/@playwright/test/cli.js");
      const env = { ...app.env, PAGEGLASS_SECRET_PASSWORD: password };
      return promisify(execFile)(process.execPath, [program, "test"], { cwd: app.cwd, env, signal: t.signal });
    };
    assert.match((await playwright(PASSWORD, 60_000)).stdout, /1 passed/);
    await assert.rejects(playwright("a wrong one", 2000), { stdout: /1 failed/ });
  });
});
