// The least that any tool can do, with no library: start the browser, load the page and picture it whole at three widths.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";

const [url, program, ...flags] = process.argv.slice(2);
const own = ["--headless", "--no-sandbox", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir=profile"];
const browser = spawn(program, [...own, ...flags], {
  stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  detached: true,
});
const [outgoing, incoming] = /** @type {import("node:stream").Duplex[]} */ (browser.stdio.slice(3));

const heard = new EventEmitter();
let unread = "";
incoming.setEncoding("utf8").on("data", (/** @type {string} */ part) => {
  const [first, ...more] = part.split("\0");
  const messages = [unread + first, ...more];
  unread = messages.pop() ?? "";
  for (const { id, method, result } of messages.map((text) => JSON.parse(text))) heard.emit(`${id ?? method}`, result);
});

let lastId = 0;
/** @type {(method: string, params: object, sessionId?: string) => Promise<any>} */
async function call(method, params, sessionId) {
  outgoing.write(`${JSON.stringify({ id: ++lastId, method, params, sessionId })}\0`);
  return (await once(heard, `${lastId}`))[0];
}

const { targetId } = await call("Target.createTarget", { url: "about:blank" });
const { sessionId: tab } = await call("Target.attachToTarget", { targetId, flatten: true });
const resize = (/** @type {number} */ width) =>
  call("Emulation.setDeviceMetricsOverride", { width, height: 900, deviceScaleFactor: 1, mobile: false }, tab);
await Promise.all([call("Page.enable", {}, tab), resize(375)]);
await Promise.all([once(heard, "Page.loadEventFired"), call("Page.navigate", { url }, tab)]);
for (const width of [375, 768, 1440]) {
  await resize(width);
  const { cssContentSize } = await call("Page.getLayoutMetrics", {}, tab);
  const clip = { x: 0, y: 0, width, height: cssContentSize.height, scale: 1 };
  const { data } = await call(
    "Page.captureScreenshot",
    { clip, captureBeyondViewport: true, optimizeForSpeed: true },
    tab,
  );
  writeFileSync(`${width}.png`, data, "base64");
}
process.kill(-Number(browser.pid), "SIGKILL");
