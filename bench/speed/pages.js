// The pages that the speed benchmark is run on.

import { execFileSync } from "node:child_process";
import { bugsOf, copy, plant } from "../../crates/pageglass/tests/apps/plant.js";
import { whileServed } from "../../crates/pageglass/tests/apps/serve.js";
import { inFreshFolder, near, serveFolder } from "../support.js";

/** @typedef {<T>(use: (url: string) => Promise<T>) => Promise<T>} Served */

const RUST_DOCS = `${execFileSync("rustc", ["--print", "sysroot"], { encoding: "utf8" }).trim()}/share/doc/rust/html`;
export const PYTHON_DOCS = "/usr/share/doc/python3/html";

/** @type {(folder: string, path: string) => Served} */
const inFolder = (folder, path) => async (use) => {
  const server = await serveFolder(folder);
  return use(server.url + path).finally(server.close);
};

/** @type {Served} The tests' dashboard with its planted bugs, and without its login, which the peers lack. */
const nextDevServer = (use) =>
  inFreshFolder((cwd) => {
    copy("next", cwd);
    const [bug] = bugsOf("next");
    const login = 'if (!(await cookies()).has("session")) redirect("/login");';
    plant([{ ...bug, file: "app/(app)/layout.tsx", replace: [login, ""] }], cwd);
    plant(
      bugsOf("next").filter(({ route }) => route === "/"),
      cwd,
    );
    const env = /** @type {Record<string, string>} */ (process.env);
    return whileServed("next", "dev", { cwd, env }, async (url) => {
      // The first request compiles it.
      await (await fetch(url)).text();
      return use(`${url}/`);
    });
  });

/** @type {Record<string, Served>} */
export const PAGES = {
  "sb-admin-2": inFolder(near("node_modules/startbootstrap-sb-admin-2"), "index.html"),
  "Rust book": inFolder(RUST_DOCS, "book/ch04-01-what-is-ownership.html"),
  "python3-doc": inFolder(PYTHON_DOCS, "library/functions.html"),
  "Next.js dev server": nextDevServer,
  "container queries": inFolder(near("."), "speed/pages/container-queries.html"),
  "web components": inFolder(near("."), "speed/pages/web-components.html"),
  "rustdoc's Vec": inFolder(RUST_DOCS, "std/vec/struct.Vec.html"),
};
