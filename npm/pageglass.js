#!/usr/bin/env node
// Runs the binary for this platform, with the same input, output, signals and exit code.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const platform = `${process.platform}-${process.arch}`;
const program = new URL(`${platform}/pageglass${process.platform === "win32" ? ".exe" : ""}`, import.meta.url);
const child = spawn(fileURLToPath(program), process.argv.slice(2), { stdio: "inherit" });

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", ({ message }) => {
  console.error(`error: this package cannot run pageglass on ${platform}: ${message}. Build it with cargo install.`);
  process.exit(1);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal ?? "SIGTERM"]));
