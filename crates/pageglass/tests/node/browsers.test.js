// pageglass beside other programs: proxies, a browser that is running already, and Playwright's storage state.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { PATIENCE, page, project, serve, waitUntil } from "./support.js";

/** @import { AddressInfo, Server } from "node:net" */
/** @import { TestContext } from "node:test" */

/** @type {(t: TestContext, server: Server) => Promise<number>} */
async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.on("connection", (socket) => socket.on("error", () => {}).unref());
  t.after(() => void server.close());
  return /** @type {AddressInfo} */ (server.address()).port;
}

/** @type {(t: TestContext) => Promise<string>} */
const site = (t) => serve(t, (_, response) => response.setHeader("Content-Type", "text/html").end(page("")));

/** @param {TestContext} t */
function driver(t) {
  const here = project(t);
  here.beforeRemoval(() => here.json("close"));
  /** @type {(...args: string[]) => Promise<any>} */
  const ok = async (...args) => {
    const reply = await here.json(...args);
    assert.equal(reply.ok, true, JSON.stringify(reply));
    return reply;
  };
  return { ...here, ok };
}

test("connections take the user's proxy, behind the origin policy", PATIENCE, async (t) => {
  const { ok, json, write } = driver(t);
  const sitePort = Number(new URL(await site(t)).port);
  /** @type {string[]} */
  const seen = [];
  /** @type {(client: import("node:stream").Duplex) => void} */
  const toSite = (client) => {
    const onward = connect(sitePort, "127.0.0.1").on("error", () => {});
    client.pipe(onward).pipe(client);
  };
  const login = `Basic ${btoa("ann:hunter/22")}`;
  const http = createHttpServer((request, response) => {
    seen.push(`${request.url} ${request.headers["proxy-authorization"] === login}`);
    response.setHeader("Content-Type", "text/html").end(page(""));
  }).on("connect", (request, client) => {
    if (request.headers["proxy-authorization"] !== login) return client.end("HTTP/1.1 407 No\r\n\r\n");
    if (request.url?.endsWith(":80")) return client.end("HTTP/1.1 403 Only TLS\r\n\r\n");
    seen.push(`http ${request.url}`);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    toSite(client);
  });
  const socks = createServer(async (client) => {
    /** @type {(bytes: number[]) => Promise<Buffer>} */
    const answer = async (bytes) => client.write(Buffer.from(bytes)) && (await once(client, "data"))[0];
    await once(client, "data");
    const credentials = await answer([5, 2]);
    const request = await answer([1, 0]);
    seen.push(`socks ${request.subarray(5, -2)} ${credentials.includes("hunter/22")}`);
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    toSite(client);
  });
  const httpProxy = `http://ann:hunter%2F22@127.0.0.1:${await listen(t, http)}`;
  const socksProxy = `socks5://ann:hunter%2F22@127.0.0.1:${await listen(t, socks)}`;

  await ok("goto", `http://shop.localhost:${sitePort}/`, "--proxy", httpProxy, "--lockdown");
  await ok("eval", `fetch("http://ads.localhost:${sitePort}/").catch(() => {})`);
  await ok("goto", "http://plain.localhost/cart");
  write("index.html", page(""));
  await ok("goto", "index.html");
  assert.doesNotMatch(JSON.stringify(await ok("status")), /hunter/);
  await ok("audit", `http://audited.localhost:${sitePort}/`, "--quick", "--proxy", socksProxy);
  assert.deepEqual(
    [...new Set(seen)],
    [`http shop.localhost:${sitePort}`, "http://plain.localhost/cart true", "socks audited.localhost true"],
  );

  await ok("close");
  const wrong = await json("goto", `http://shop.localhost:${sitePort}/`, "--proxy", httpProxy.replace("22", "33"));
  assert.match(wrong.error, /407/);
  assert.doesNotMatch(JSON.stringify(wrong), /hunter/);
});

/** @type {(name: string, action: string) => string} */
const inDatabase = (name, action) => `new Promise((done) => Object.assign(indexedDB.open("${name}"), {
  onupgradeneeded: ({ target }) => target.result.createObjectStore("all", { keyPath: "id" }).createIndex("id", "id"),
  onsuccess: ({ target }) => {
    const request = target.result.transaction("all", "readwrite").objectStore("all").${action};
    request.transaction.oncomplete = () => done(request.result);
  } }))`;
const USER = `{ id: "ann", accessToken: "f00dfeed12345678", since: new Date(5), salt: Uint8Array.of(4, 2),
  roles: new Map([[1, "admin"]]) }`;
const SIGNED_IN = `${inDatabase("auth", "index('id').get('ann')")}
  .then(({ accessToken, since, salt, roles }) => [accessToken, since.getTime(), salt, roles.get(1)].join(" "))`;

test("a running browser is used and left as it was, and logins pass both ways", PATIENCE, async (t) => {
  const { ok, json, cwd, beforeRemoval } = driver(t);
  const url = await site(t);
  const profile = join(cwd, "theirs");
  const theirs = await chromium.launchPersistentContext(profile, {
    executablePath: (await json("doctor", "--chromium", "chromium")).checks[0].path,
    args: ["--remote-debugging-port=0", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  beforeRemoval(() => theirs.close());
  const [tab] = theirs.pages();
  await tab.goto(url);
  await tab.evaluate("document.cookie = 'who=owner'; localStorage.cart = 'tea'");
  await tab.evaluate(`${inDatabase("auth", `put(${USER})`)}.then(() => ${inDatabase("files", "put({ id: 1 })")})`);
  await theirs.addCookies([{ name: "bank", value: "private", domain: "bank.localhost", path: "/" }]);
  const [port, path] = readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n");
  const remembered = "document.cookie + ' ' + localStorage.cart";
  assert.match((await json("goto", url, "--profile", "./theirs")).error, /in use by another browser/);

  await ok("goto", url, "--connect", `http://127.0.0.1:${port}`);
  assert.equal((await ok("eval", remembered)).result, " undefined");
  await theirs.storageState({ path: join(cwd, "playwright.json"), indexedDB: true });
  await ok("state", "load", "playwright.json");
  assert.equal((await ok("eval", remembered)).result, "who=owner tea");
  assert.equal((await ok("eval", SIGNED_IN)).result, "[redacted] 5 4,2 admin");
  await ok("eval", inDatabase("files", "put({ id: 2, photo: new Blob() })"));
  assert.match((await ok("state", "save", "part.json")).not_saved.join(), /^files \(it holds a Blob\) of http/);
  await ok("close");

  await ok("goto", url, "--connect", `ws://127.0.0.1:${port}${path}`, "--reuse-session");
  assert.equal((await ok("eval", remembered)).result, "who=owner tea");
  assert.match((await json("state", "load", "playwright.json")).error, /--reuse-session/);
  assert.match((await json("emulate", "--geolocation", "48,11")).error, /--reuse-session/);
  assert.equal((await ok("state", "save", "ours.json")).cookies, 1);
  await ok("close");

  await tab.evaluate("console.error('Before we came')");
  const before = await ok("context", "--connect", `http://127.0.0.1:${port}`, "--reuse-session");
  assert.deepEqual([before.url, before.findings[0].message], [url, "console error: Before we came"]);
  await tab.evaluate("console.error('While we watch')");
  assert.equal(
    (await ok("context", "--snapshot-id", before.snapshot_id)).new[0].message,
    "console error: While we watch",
  );
  await ok("close");
  await waitUntil("only their tab is left", () => theirs.pages().length === 1);
  assert.deepEqual(await tab.evaluate("[location.href, innerWidth]"), [url, 1280]);

  const fresh = await theirs.browser()?.newContext({ storageState: join(cwd, "ours.json") });
  const visitor = await fresh?.newPage();
  await visitor?.goto(url);
  assert.equal(await visitor?.evaluate(remembered), "who=owner tea");
  assert.equal(await visitor?.evaluate(SIGNED_IN), "f00dfeed12345678 5 4,2 admin");
});
