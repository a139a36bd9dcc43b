// A peer of the speed benchmark: a fresh load, axe-core and a whole-page screenshot at each of three viewports.

import { readFileSync } from "node:fs";
import { chromium as browsers } from "playwright-core";
import { chromium, LOOPBACK_ONLY, near } from "../support.js";

const axe = readFileSync(near("../node_modules/axe-core/axe.min.js"), "utf8");
const browser = await browsers.launch({ executablePath: chromium, args: [LOOPBACK_ONLY] });
for (const [width, height] of [
  [375, 812],
  [768, 1024],
  [1440, 900],
]) {
  const page = await browser.newPage({ viewport: { width, height } });
  await page.goto(process.argv[2]);
  await page.evaluate(axe);
  console.log(await page.evaluate("axe.run().then(({ violations }) => violations.length)"));
  await page.screenshot({ path: `${width}.png`, fullPage: true, timeout: 0 });
  await page.close();
}
await browser.close();
