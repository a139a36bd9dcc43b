// A site with a certificate of its own, and an office's proxy that knows the way to it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { page, project } from "./support.js";

/** @import { TestContext } from "node:test" */

/** No resolver knows this name, so only the proxy leads there. */
export const FAR = "shop.invalid";
export const QUICK = ["--width=375", "--only=layout_overflow", "--cause-time=0"];

/** @type {(t: TestContext, server: import("node:net").Server) => Promise<number>} */
async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.on("connection", (socket) => socket.on("error", () => {}).unref());
  t.after(() => void server.close());
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/** `authority` signed the certificate for FAR. Loopback's signed itself, and is of version 1. @param {TestContext} t */
export async function office(t) {
  const folder = project(t);
  const openssl = (/** @type {string} */ line) =>
    execFileSync("openssl", line.split(" "), { cwd: folder.home, stdio: "pipe" });
  const read = (/** @type {string} */ name) => readFileSync(join(folder.home, name));
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout";
  openssl(`req -x509 ${key} authority.key -out authority.pem -subj /CN=Office`);
  const extensions = `-addext subjectAltName=DNS:${FAR} -addext basicConstraints=CA:FALSE`;
  openssl(
    `req -x509 ${key} far.key -out far.pem -subj /CN=${FAR} -CA authority.pem -CAkey authority.key ${extensions}`,
  );
  openssl(`req ${key} near.key -out near.csr -subj /CN=dev`);
  openssl("x509 -req -in near.csr -signkey near.key -out near.pem");

  /** @type {{ requests: string[], tunnels: string[] }} */
  const seen = { requests: [], tunnels: [] };
  const site = (/** @type {string} */ name) =>
    createSecureServer(
      { key: read(`${name}.key`), cert: read(`${name}.pem`), allowHTTP1: true },
      (request, response) => {
        seen.requests.push(`${name} ${request.url}`);
        const foreign = request.url === "/mixed" ? `<script src="https://${FAR}/track.js"></script>` : "";
        response.writeHead(200, { "Content-Type": "text/html", "Strict-Transport-Security": "max-age=600" });
        response.end(page(`<div style="width: 900px"><a href="/next">Next</a></div>${foreign}`));
      },
    ).on("sessionError", () => {});
  const [near, far] = [await listen(t, site("near")), await listen(t, site("far"))];
  const proxy = createServer().on("connect", (request, client) => {
    seen.tunnels.push(request.url ?? "");
    const onward = connect(far, "127.0.0.1").on("error", () => {});
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(onward).pipe(client);
  });
  folder.env.HTTPS_PROXY = `http://127.0.0.1:${await listen(t, proxy)}`;
  return { ...folder, seen, near: `https://localhost:${near}`, authority: join(folder.home, "authority.pem") };
}

/** @type {(t: TestContext, engine: string) => Promise<void>} */
export async function assertTrustsOnlyLoopback(t, engine) {
  const { json, seen, near, env, authority } = await office(t);
  const audit = (/** @type {string[]} */ ...args) => json("audit", ...args, ...QUICK, `--engine=${engine}`);
  const [own, other] = (await audit(`${near}/mixed`, `https://${FAR}/`)).pages;
  assert.deepEqual([own.status, other.status], ["checked", "failed"], JSON.stringify([own, other]));
  assert.match(other.hint, /--insecure/);
  assert.ok(!seen.requests.some((request) => request.startsWith("far")), String(seen.requests));
  assert.equal((await audit(`https://${FAR}/`, "--insecure")).summary.critical, 1);
  if (engine === "chromium") return;
  env.SSL_CERT_FILE = authority;
  const [signed, misnamed] = (await audit(`https://${FAR}/`, "https://other.invalid/")).pages;
  assert.deepEqual([signed.status, misnamed.status], ["checked", "failed"], JSON.stringify([signed, misnamed]));
}
