// The real sites, and a server that gives each one with a rule added to its own style sheet.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { TYPES } from "../support.js";

/** @import { AddressInfo } from "node:net" */

/** @typedef {{ name: string, root: string, page: string, sheet: string }} Site */

/** @type {(name: string, folder?: string, sheet?: string) => Site} */
const theme = (name, folder = "dist", sheet = "css/styles.css") => ({
  name,
  root: fileURLToPath(new URL(`../node_modules/startbootstrap-${name}/${folder}`, import.meta.url)),
  page: "index.html",
  sheet,
});

/** @type {Site[]} */
export const SITES = [
  theme("agency"),
  theme("clean-blog"),
  theme("freelancer"),
  theme("landing-page"),
  theme("modern-business"),
  theme("sb-admin-2", ".", "css/sb-admin-2.min.css"),
  {
    name: "python3-doc",
    root: "/usr/share/doc/python3/html",
    page: "tutorial/interpreter.html",
    sheet: "_static/pydoctheme.css",
  },
  {
    name: "apache2-doc",
    root: "/usr/share/doc/apache2-doc/manual",
    page: "en/bind.html",
    sheet: "style/css/manual.css",
  },
];

/** @param {Site} site */
export async function serveSite(site) {
  const original = await readFile(join(site.root, site.sheet), "utf8");
  let sheet = original;
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url ?? "/", "http://site").pathname));
    const body = path === `/${site.sheet}` ? sheet : await readFile(join(site.root, path)).catch(() => null);
    response.writeHead(body === null ? 404 : 200, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
    });
    response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/${site.page}`,
    /** @param {string} css */
    plant(css) {
      sheet = `${original}\n${css}`;
      return sheet;
    },
    close: () => server.close().closeAllConnections(),
  };
}
