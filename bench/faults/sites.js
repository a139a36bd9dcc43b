// The real sites, and a server that lays a folder of edited sources over each.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { near, TYPES } from "../support.js";

/** @import { AddressInfo } from "node:net" */

/**
 * @typedef {object} Site
 * @property {string} name
 * @property {string} root
 * @property {string[]} pages
 * @property {string[]} sheets Its own. New rules go at the end of the last.
 * @property {number} share How many faults of each family it takes. What it cannot take goes to the next site.
 */

/** @type {(names: string, folder?: string) => string[]} */
const pages = (names, folder = "") => names.split(/\s+/).map((name) => `${folder}${name}.html`);

/** @type {(name: string, names: string) => Site} */
const theme = (name, names) => ({
  name,
  root: near(`node_modules/startbootstrap-${name}/dist`),
  pages: pages(names),
  sheets: ["css/styles.css"],
  share: 1,
});

/** @type {Site[]} */
export const SITES = [
  {
    name: "apache2-doc",
    root: "/usr/share/doc/apache2-doc/manual",
    pages: pages("bind dso stopping mpm", "en/"),
    sheets: ["style/css/manual.css"],
    share: 1,
  },
  {
    name: "python3-doc",
    root: "/usr/share/doc/python3/html",
    pages: pages("tutorial/interpreter tutorial/venv library/colorsys library/getpass"),
    sheets: ["_static/basic.css", "_static/classic.css", "_static/pydoctheme.css"],
    share: 1,
  },
  theme("agency", "index"),
  theme("clean-blog", "index post"),
  theme("freelancer", "index"),
  theme("landing-page", "index"),
  theme("modern-business", "index about pricing blog-home"),
  {
    name: "sb-admin-2",
    root: near("node_modules/startbootstrap-sb-admin-2"),
    pages: pages("cards buttons register"),
    sheets: ["css/sb-admin-2.min.css"],
    share: 1,
  },
  {
    name: "spectre",
    root: near("node_modules/spectre.css/docs"),
    pages: pages(`index components/cards components/tabs components/tiles components/steps components/pagination
      elements/tables elements/media elements/code layout/navbar getting-started/installation`),
    sheets: ["dist/spectre.min.css", "dist/docs.min.css"],
    share: 2,
  },
  {
    name: "structlog-doc",
    root: "/usr/share/doc/python-structlog-doc/html",
    pages: pages("why testing typing console-output performance"),
    sheets: ["_static/styles/furo.css"],
    share: 2,
  },
  {
    name: "adminator",
    root: near("node_modules/adminator-admin-dashboard/dist"),
    pages: pages("basic-table buttons chat compose datatable email forms signin signup ui 404"),
    sheets: ["style.76ee5eee.css"],
    share: 4,
  },
  {
    name: "gentelella",
    root: near("node_modules/gentelella/dist"),
    pages: pages(
      `landing pricing_tables invoice product_detail e_commerce faq settings order_detail project_detail projects
      contacts form_wizards form_buttons notifications orders kanban media_gallery register coming_soon
      chat inbox file_manager profile form form_advanced tables typography user_management verify_2fa`,
      "production/",
    ),
    sheets: ["assets/main-v4-DB_ReeJG.css"],
    share: 4,
  },
];

/** @typedef {Awaited<ReturnType<typeof serveSite>>} Server */

/** @param {Site} site */
export async function serveSite(site) {
  let sources = site.root;
  const server = createServer(async (request, response) => {
    const path = normalize(decodeURIComponent(new URL(request.url ?? "/", "http://site").pathname));
    const body = await readFile(join(sources, path))
      .catch(() => readFile(join(site.root, path)))
      .catch(() => null);
    response.writeHead(body === null ? 404 : 200, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      "cache-control": "no-store",
    });
    response.end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    /**
     * Serves the files of `folder` in place of the site's from now on, and gives the page's address.
     * @type {(folder: string, page: string) => string}
     */
    show(folder, page) {
      sources = folder;
      return `http://127.0.0.1:${/** @type {AddressInfo} */ (server.address()).port}/${page}`;
    },
    close: () => server.close().closeAllConnections(),
  };
}
