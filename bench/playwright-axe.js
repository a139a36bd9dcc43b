// A peer of the speed benchmark: one load, then axe-core and a whole-page screenshot at each of three viewports.

import { readFileSync } from "node:fs";
import { chromium as browsers } from "playwright-core";
import { chromium, LOOPBACK_ONLY, near } from "./support.js";

const browser = await browsers.launch({ executablePath: chromium, args: [LOOPBACK_ONLY] });
const page = await browser.newPage({ viewport: { width: 375, height: 812 } });
await page.goto(process.argv[2]);
await page.evaluate(readFileSync(near("../node_modules/axe-core/axe.min.js"), "utf8"));
for (const [width, height] of [
  [375, 812],
  [768, 1024],
  [1440, 900],
]) {
  await page.setViewportSize({ width, height });
  console.log(await page.evaluate("axe.run().then(({ violations }) => violations.length)"));
  await page.screenshot({ path: `${width}.png`, fullPage: true });
}
await browser.close();
