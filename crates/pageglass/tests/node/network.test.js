// Certificates, and the proxies that the environment names.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTrustsOnlyLoopback, FAR, office, QUICK } from "./network.js";
import { PATIENCE } from "./support.js";

for (const engine of ["chromium", "webkit"]) {
  test(`${engine} takes any certificate on loopback, and elsewhere under --insecure`, PATIENCE, (t) =>
    assertTrustsOnlyLoopback(t, engine),
  );
}

test("our own requests trust what the page's do, and a recheck trusts what its audit did", PATIENCE, async (t) => {
  const { json, near } = await office(t);
  const links = ["--width=375", "--only=broken_link", "--crawl"];
  for (const target of [[near], [`https://${FAR}/`, "--insecure"]]) {
    const { pages, findings } = await json("audit", ...target, ...links);
    assert.deepEqual([pages.map((/** @type {any} */ one) => one.status), findings], [["checked", "checked"], []]);
  }
  await json("audit", `https://${FAR}/`, "--insecure", ...QUICK);
  assert.equal((await json("recheck")).summary.unchanged, 1);
  assert.match((await json("audit", near.replace("https", "http"), ...QUICK)).hint, /write https:/);
  assert.match((await json("audit", "--sitemap", `https://${FAR}/sitemap.xml`)).hint, /--insecure/);
});

test("HTTPS_PROXY comes after the origin policy, and is not for loopback, http or NO_PROXY", PATIENCE, async (t) => {
  const { json, near, seen, env } = await office(t);
  const { pages } = await json("audit", `${near}/mixed`, `http://${FAR}:8080/`, "--lockdown", "--insecure", ...QUICK);
  assert.equal(pages[0].status, "checked");
  assert.match(pages[1].error, /does not resolve/);
  env.NO_PROXY = ".invalid";
  assert.match((await json("audit", `https://${FAR}/`, "--insecure", ...QUICK)).error, /does not resolve/);
  assert.deepEqual(seen.tunnels, []);
  env.NO_PROXY = "localhost";
  assert.ok((await json("audit", `https://${FAR}:8443/`, "--insecure", ...QUICK)).ok);
  assert.deepEqual([...new Set(seen.tunnels)], [`${FAR}:8443`]);
});
