// How the action gets its binary, against a stand-in for GitHub's releases and one for rustup.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { outcomeOf, PATIENCE, project, REPOSITORY, serve } from "./support.js";

const TARGETS = [
  ["Linux", "X64", "x86_64-unknown-linux-gnu"],
  ["Linux", "ARM64", "aarch64-unknown-linux-musl"],
  ["macOS", "ARM64", "aarch64-apple-darwin"],
  ["Windows", "X64", "x86_64-pc-windows-msvc", ".exe"],
];
const RELEASED = "a".repeat(40);
const COMMITS = { "v1.2.3": RELEASED, v1: RELEASED, [RELEASED]: RELEASED, main: "b".repeat(40) };
const RUSTUP = `echo "$*" >>"$RUNNER_TEMP/rustup"
[ "$1" = run ] || exit 0
for folder; do :; done
mkdir -p "$folder/release" && cp "$(dirname "$0")/built" "$folder/release/pageglass"`;

async function runner(t) {
  const { cwd, write } = project(t);
  const program = (file, script) => {
    write(file, `#!/bin/sh\n${script}\n`);
    chmodSync(join(cwd, file), 0o755);
  };
  const assets = { SHA256SUMS: "" };
  for (const [, , target, ending = ""] of TARGETS) {
    const name = `pageglass-1.2.3-${target}`;
    program(`${name}/pageglass${ending}`, `echo ${target}`);
    const archive = execFileSync("tar", ["-czf", "-", name], { cwd });
    assets[`${name}.tar.gz`] = archive;
    assets.SHA256SUMS += `${createHash("sha256").update(archive).digest("hex")}  ./${name}.tar.gz\n`;
  }
  program("tools/rustup", RUSTUP);
  program("tools/npm", "");
  program("tools/built", "echo built");
  const url = await serve(t, ({ url, headers }, response) => {
    const [, name] = url.split("/acme/pageglass/releases/download/v1.2.3/");
    if (name in assets) return response.writeHead(302, { location: `/storage/${name}` }).end();
    const [, ref] = url.split("/api/repos/acme/pageglass/commits/");
    const body = assets[url.replace("/storage/", "")] ?? (headers.accept.endsWith(".sha") && COMMITS[ref]);
    response.writeHead(body ? 200 : 404).end(body || "Not Found");
  });

  let jobs = 0;
  /** A fresh job that uses the action at `ref`. It gives a function that takes a step. */
  const job = (ref, [RUNNER_OS, RUNNER_ARCH, , ending = ""] = TARGETS[0]) => {
    const [action, temp] = [`_actions/acme/pageglass/${ref}`, join(cwd, `job ${++jobs}`)];
    write(`${action}/Cargo.toml`, '[workspace.package]\nversion = "1.2.3"\nrust-version = "1.95"\n');
    write(`job ${jobs}/path`, "");
    const env = {
      PATH: `${cwd}/tools:/usr/bin:/bin`,
      RUNNER_OS,
      RUNNER_ARCH,
      RUNNER_TEMP: temp,
      GITHUB_TOKEN: "ghs_test",
      GITHUB_ACTION_PATH: join(cwd, action),
      GITHUB_SERVER_URL: url.slice(0, -1),
      GITHUB_API_URL: `${url}api`,
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_PATH: join(temp, "path"),
    };
    const read = (name) => (existsSync(join(temp, name)) ? readFileSync(join(temp, name), "utf8") : "");
    return async (step) => {
      writeFileSync(env.GITHUB_PATH, "");
      const outcome = await outcomeOf(spawn("sh", [join(REPOSITORY, "scripts/action-install"), step], { cwd, env }));
      const folder = read("path").trim();
      const installed = folder && execFileSync(join(folder, `pageglass${ending}`), { encoding: "utf8" }).trim();
      return { ...outcome, installed, key: read("output").match(/^cache-key=(.+)$/m)?.[1], rustup: read("rustup") };
    };
  };
  return { job, assets, write };
}

test("a release's tag or commit gets the runner's archive, and never one that was changed", PATIENCE, async (t) => {
  const { job, assets } = await runner(t);
  for (const [index, ref] of ["v1.2.3", "v1", RELEASED, "v1.2.3"].entries()) {
    const { code, installed, key } = await job(ref, TARGETS[index])("find");
    assert.deepEqual([code, installed, key], [0, TARGETS[index][2], undefined]);
  }
  const [own, other] = TARGETS.map(([, , target]) => `pageglass-1.2.3-${target}.tar.gz`);
  assets[own] = assets[other];
  const { code, stdout, installed } = await job("v1.2.3")("find");
  assert.deepEqual([code, installed], [1, ""]);
  assert.match(stdout, /^::error::.*does not match/);
});

test("anything else is built once, under a key that follows its sources", PATIENCE, async (t) => {
  const { job, write } = await runner(t);
  const intel = await job("v1.2.3", ["macOS", "X64"])("find");
  assert.match(`${intel.stdout}${intel.key}`, /no public archive for x86_64 darwin.\npageglass-macOS-X64-/);

  const step = job("main");
  const { code, installed, key } = await step("find");
  assert.deepEqual([code, installed, (await job("main")("find")).key], [0, "", key]);
  const [built, restored] = [await step("build"), await step("build")];
  assert.match(built.rustup, /^toolchain install 1\.95 .*\nrun 1\.95 cargo build --locked --release .*\n$/);
  assert.deepEqual([built.installed, restored.installed, restored.rustup], ["built", "built", built.rustup]);
  write("_actions/acme/pageglass/main/crates/lib.rs", "");
  assert.notEqual((await job("main")("find")).key, key);
});
