// Has the user's own Lighthouse audit the one open tab of a browser. Its argument is a file with the order.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @type {{ folder: string, browser: string, url: string, snapshot: boolean, desktop: boolean, flags: object, out: string }} */
const order = JSON.parse(readFileSync(process.argv[2], "utf8"));

try {
  const lighthouse = await import(pathToFileURL(join(order.folder, "core/index.js")).href);
  const puppeteer = createRequire(join(order.folder, "package.json"))("puppeteer-core");
  const browser = await puppeteer.connect({ browserWSEndpoint: order.browser, defaultViewport: null });
  const page = (await browser.pages()).findLast((/** @type {{ url(): string }} */ tab) => tab.url().startsWith("http"));
  const options = {
    config: order.desktop ? lighthouse.desktopConfig : undefined,
    flags: { ...order.flags, enableErrorReporting: false, disableFullPageScreenshot: true },
  };
  const result = await (order.snapshot
    ? lighthouse.snapshot(page, options)
    : lighthouse.navigation(page, order.url, options));
  const mended = (/** @type {string} */ _, /** @type {unknown} */ value) =>
    typeof value === "string" ? value.toWellFormed() : value;
  writeFileSync(order.out, JSON.stringify(result.lhr, mended));
  process.exit(0);
} catch (error) {
  console.error(`${error}`.split("\n")[0]);
  process.exit(1);
}
