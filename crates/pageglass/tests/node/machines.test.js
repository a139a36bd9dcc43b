// Machines other than this one: a browser that cannot start, a snap, and a user who is not root.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, outcomeOf, PATIENCE, page, project } from "./support.js";

const AUDIT = ["audit", "index.html", "--width=375", "--only=layout_overflow", "--cause-time=0"];
const NO_SANDBOX = `#!/bin/sh
echo "[1:1:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! ${"If you are running on Ubuntu 23.10+ ".repeat(12)}" >&2
exit 133`;

/** With these programs first on its PATH. @type {(t: import("node:test").TestContext, programs: object) => ReturnType<typeof project>} */
function machine(t, programs) {
  const folder = project(t);
  folder.write("index.html", page('<div style="width: 900px">Plans</div>'));
  for (const [name, script] of Object.entries(programs)) {
    folder.write(`../bin/${name}`, script);
    chmodSync(join(folder.home, "bin", name), 0o755);
  }
  folder.env.PATH = `${join(folder.home, "bin")}:${folder.env.PATH}`;
  return folder;
}

test("the next browser is tried when one does not start, unless that one was named", PATIENCE, async (t) => {
  const { json, home } = machine(t, { "chromium-headless-shell": NO_SANDBOX });
  assert.equal((await json(...AUDIT)).summary.critical, 1);
  const [browser] = (await json("doctor")).checks;
  assert.ok(browser.ok && !browser.path.startsWith(home), browser.path);
  const named = await json(...AUDIT, "--chromium", join(home, "bin/chromium-headless-shell"));
  assert.match(named.error, /did not start: it has no usable sandbox/);
  assert.match(named.hint, /--chrome-arg=--no-sandbox/);
  assert.equal((await json("doctor", "--chromium", join(home, "bin/chromium-headless-shell"))).hint, named.hint);
});

test("a snap gets its profile where it can see it", PATIENCE, async (t) => {
  const real = execFileSync("sh", ["-c", "command -v chromium-headless-shell"], { encoding: "utf8" }).trim();
  /** @type {(snap: string, then: string) => string} */
  const confined = (snap, then) => `#!/bin/sh
# Stands in for /snap/bin/${snap}, which has a /tmp of its own.
case "$*" in *"$REAL_HOME/snap/${snap}/common/"*) [ "$HOME" = "$REAL_HOME" ] && ${then};; esac
echo "Could not find profile folder" >&2; exit 1`;
  const { json, env, home } = machine(t, {
    "chromium-browser": confined("chromium", `exec ${real} "$@"`),
    firefox: confined("firefox", '{ echo "Found the profile" >&2; exit 1; }'),
  });
  env.HOME = env.REAL_HOME = home;
  assert.equal((await json(...AUDIT, "--chromium=chromium-browser")).summary.critical, 1);
  assert.match((await json(...AUDIT, "--engine=firefox", "--firefox=firefox")).error, /Found the profile/);
  assert.deepEqual(readdirSync(join(home, "snap/chromium/common")), []);
});

test(
  "an ordinary user audits, fixes and rechecks, in the browser's sandbox if it can have one",
  PATIENCE,
  async (t) => {
    const { home, cwd, env } = machine(t, {});
    const isRoot = process.getuid?.() === 0;
    const [program, user] = [join(home, "pageglass"), isRoot ? { uid: 65534, gid: 65534 } : {}];
    copyFileSync(BINARY, program);
    mkdirSync(join(home, "home"));
    if (isRoot) execFileSync("chown", ["-R", "65534:65534", home]);
    /** @type {(...args: string[]) => Promise<any>} */
    const json = async (...args) => {
      const child = spawn(program, [...args, "--json"], { cwd, env: { ...env, HOME: join(home, "home") }, ...user });
      return JSON.parse((await outcomeOf(child)).stdout);
    };
    const audit = AUDIT.slice(0, -1);
    let run = await json(...audit);
    if (!run.ok) {
      assert.match(run.error, /no usable sandbox/);
      run = await json(...audit, /--chrome-arg=\S+/.exec(run.hint)?.[0] ?? "");
    }
    assert.equal(run.summary.critical, 1);
    assert.equal((await json("fix", "--write")).recheck.summary.fixed, 1);
  },
);
