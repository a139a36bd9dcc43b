// Times a command in a process of its own, or in a server that is kept warm.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { binary, chromium } from "../support.js";

/** @typedef {{ send: (name: string, args: Record<string, unknown>) => Promise<any>, close: () => Promise<unknown> }} Server */

export const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** @type {(cells: (string | number)[]) => void} */
export const row = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** @type {(cells: string[]) => void} */
export function heading(cells) {
  console.log(`\n| ${cells.join(" | ")} |\n|${"---|".repeat(cells.length)}`);
}

/** @type {(values: number[]) => number} */
export const geometricMean = (values) => values.reduce((product, value) => product * value, 1) ** (1 / values.length);

/** @type {(id: number | undefined, file: string, key: string) => number} From a process's file in /proc. */
export function megabytesOf(id, file, key) {
  try {
    const line = new RegExp(`^${key}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${id}/${file}`, "utf8"));
    return Number(line?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** @type {<T>(work: () => Promise<T>) => Promise<[number, T]>} In seconds, with what it gave. */
export async function timed(work) {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

/**
 * @param {string[]} words
 * @param {string} cwd
 * @param {(id: number) => void} [watch] Is called with the process's id now and then.
 */
export async function run([program, ...args], cwd, watch) {
  let megabytes = 0;
  const [seconds, [stdout, [code]]] = await timed(() => {
    const env = { ...process.env, CHROME_PATH: chromium };
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "inherit"] });
    const watching = setInterval(() => {
      megabytes = Math.max(megabytes, megabytesOf(child.pid, "status", "VmHWM"));
      watch?.(child.pid ?? 0);
    }, 20);
    return Promise.all([text(child.stdout), once(child, "close")]).finally(() => clearInterval(watching));
  });
  // With 2, pageglass has found something.
  if (code !== 0 && code !== 2)
    throw new Error(`${program} ${args.join(" ")} ended with ${code}: ${stdout.slice(0, 500)}`);
  return { seconds, megabytes, stdout };
}

/** @type {(cwd: string, ...flags: string[]) => Server} */
export function openPipe(cwd, ...flags) {
  const child = spawn(binary, ["pipe", "--lockdown", ...flags], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async send(cmd, args) {
      child.stdin.write(`${JSON.stringify({ cmd, ...args })}\n`);
      const { value } = await lines.next();
      const reply = JSON.parse(value);
      if (!reply.ok) throw new Error(value.slice(0, 500));
      return reply;
    },
    close: () => once(child.stdin.end() && child, "exit"),
  };
}

/** @type {(cwd: string) => Promise<Server>} */
export async function openMcp(cwd) {
  const client = new Client({ name: "bench", version: "1" });
  // An answer that a call is still running would be timed as its result.
  const args = ["mcp", "--lockdown", "--answer-within=86400"];
  await client.connect(new StdioClientTransport({ command: binary, args, cwd }));
  return {
    async send(name, args) {
      const reply = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
      if (reply.isError) throw new Error(JSON.stringify(reply.content).slice(0, 500));
      return reply.structuredContent;
    },
    close: () => client.close(),
  };
}
