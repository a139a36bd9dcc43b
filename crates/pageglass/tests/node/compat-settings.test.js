// The settings of the replaced tools: each does what it did there, or is refused by name.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { connectTo, PATIENCE, page, project, serve } from "./support.js";

const DESKTOP = [{ name: "desktop", width: 1440, height: 900 }];

/** Serves one page at every address. Its image `/never` gets no answer. */
const siteOf = (t, body) =>
  serve(t, ({ url }, response) => {
    if (url !== "/never") response.writeHead(200, { "content-type": "text/html" }).end(page(body));
  });

/** Returns a function that writes the config, with these settings. */
const configIn = (folder, baseUrl) => (settings) =>
  folder.write(
    "visual-qa.config.json",
    JSON.stringify({ baseUrl, routes: [{ path: "/" }], viewports: DESKTOP, ...settings }),
  );

test("visual-qa: tags choose axe-core's rules, and a limit gives no all-clear", PATIENCE, async (t) => {
  const folder = project(t);
  const body = "<h4>Skips</h4><button></button><ul><p>Stray</p></ul>";
  const configure = configIn(folder, await siteOf(t, body));
  const audit = async (settings, only) => {
    configure(settings);
    const { code, stdout } = await folder.run("audit", `--only=${only}`, "--cause-time=0", "--json");
    const { findings, pages } = JSON.parse(stdout);
    return { code, rules: findings.map(({ rule }) => rule).sort(), gap: pages[0].not_checked[0]?.reason };
  };
  const only = "a11y_missing_name,heading_level_skip";
  assert.deepEqual((await audit({ axe: { tags: ["wcag2a"] } }, only)).rules, ["a11y_missing_name"]);
  assert.deepEqual((await audit({ axe: { tags: ["best-practice"] } }, only)).rules, ["heading_level_skip"]);
  const misspelt = await audit({ axe: { tags: ["wcag2z"] } }, only);
  assert.deepEqual([misspelt.code, /no tag "wcag2z"/.test(misspelt.gap)], [1, true], misspelt.gap);

  // The gravest is kept, and is the button's.
  const few = await audit({ axe: { maxViolations: 1 } }, "a11y_axe_violation");
  assert.deepEqual([few.code, few.rules, /axe.maxViolations/.test(few.gap)], [1, [], true]);
  configure({ rules: { maxSemanticElementsForOverlap: 2 } });
  const cut = await folder.run("audit", "--only=layout_overlap", "--fail-on=warning");
  assert.deepEqual([cut.code, /maxSemanticElementsForOverlap/.test(cut.stdout)], [1, true], cut.stdout);
});

test("visual-qa: what a capture holds, and what the page is told", PATIENCE, async (t) => {
  const folder = project(t);
  const body = `<p>A sentence of some length</p><p data-secret>Hidden words</p><div style="height: 3000px"></div>
    <script>console.error("calm", matchMedia("(prefers-reduced-motion: reduce)").matches, "ontouchstart" in window)</script>`;
  const configure = configIn(folder, await siteOf(t, body));
  const settings = {
    viewports: undefined,
    capture: { fullPage: false, maxSemanticElements: 5, maxTextLength: 10 },
    browser: { reducedMotion: "reduce", stabilityAttempts: 2, stabilityDelayMs: 0 },
    redaction: { selectors: ["[data-secret]"], replacement: "<gone>" },
  };
  configure(settings);
  const { call, client } = await connectTo(folder, "--compat", "visual-qa");
  const { content, structuredContent: run } = await call("visual_inspect", { viewports: ["mobile"] });
  assert.match(JSON.stringify(run.findings), /calm true true/);
  assert.doesNotMatch(JSON.stringify(run.warnings), /compared down to/);
  const { uri } = content.find(({ type }) => type === "resource_link");
  const png = Buffer.from((await client.readResource({ uri })).contents[0].blob, "base64");
  assert.deepEqual([png.readUInt32BE(16), png.readUInt32BE(20)], [375, 812]);

  const evidence = async () =>
    (await call("visual_get_evidence", { includeSemantics: true, includeAria: true })).structuredContent;
  const [{ semantics, semanticsTruncated, aria }] = (await evidence()).captures;
  assert.deepEqual([semantics.length, semanticsTruncated], [5, true]);
  assert.match(semantics.at(-1).text, /^A senten.{0,2}$/);
  assert.match(aria, /heading "A page under test"[\s\S]*<gone>/);
  assert.doesNotMatch(aria, /Hidden words|uid=/);

  configure({ capture: { semantic: false, ariaSnapshot: false } });
  await call("visual_inspect", {});
  const { captures, warnings } = await evidence();
  assert.deepEqual([captures[0].semantics, captures[0].aria, warnings.length], [undefined, undefined, 2]);
});

test("visual-qa: the browser's settings hold, and what cannot is refused by name", PATIENCE, async (t) => {
  const folder = project(t);
  const configure = configIn(folder, await siteOf(t, '<img src="/never" alt="">'));
  const complaint = async (settings, ...command) => {
    configure(settings);
    return (await folder.json(...command)).error;
  };
  for (const [settings, words] of [
    [{ security: { blockLinkLocal: false } }, /security.blockLinkLocal cannot be false/],
    [{ vision: { adapter: "fake" } }, /vision.adapter cannot be "fake"/],
    [{ capture: { fullPage: false, viewportScreenshot: false } }, /capture.viewportScreenshot and capture.fullPage/],
    [{ axe: { maxViolations: 0 } }, /axe.maxViolations must be a whole number from 1/],
    [{ browser: { channel: "opera" } }, /browser.channel must be chromium or chrome or msedge/],
  ]) {
    assert.match(await complaint(settings, "validate-config"), words);
  }
  const audit = ["audit", "--only=console"];
  assert.match(await complaint({ browser: { navigationTimeoutMs: 400 } }, ...audit), /within 0.4 s/);

  delete folder.env.PAGEGLASS_CHROMIUM;
  folder.write("mute", "#!/bin/sh\nexec sleep 60\n");
  chmodSync(join(folder.cwd, "mute"), 0o755);
  const mute = { browser: { executablePath: "./mute", launchTimeoutMs: 200 } };
  assert.match(await complaint(mute, ...audit), /mute.*within 0.2 s/);
  Object.assign(folder.env, { DISPLAY: "", WAYLAND_DISPLAY: "" });
  assert.match(await complaint({ browser: { headless: false } }, ...audit), /needs a display/);
});

test("visual-qa: a scenario's wait, and the preview's time to end", PATIENCE, async (t) => {
  const folder = project(t);
  // The test answers in the preview's place, once that has started.
  const url = await serve(t, (_, response) => {
    if (!existsSync(join(folder.cwd, "started"))) return response.destroy();
    const late =
      "<script>const due = Date.now() + 1500; const timer = setInterval(() => Date.now() > due && (clearInterval(timer), console.error('Late')), 50)</script>";
    return response.writeHead(200, { "content-type": "text/html" }).end(page(late));
  });
  const command = ["sh", "-c", "trap 'sleep 2; touch ended; exit' TERM; touch started; while :; do sleep 1; done"];
  const routes = [{ path: "/", scenarios: [{ name: "default", settleMs: 1600 }] }];
  configIn(folder)({ preview: { command, url, terminateTimeoutMs: 1 }, routes });
  const { findings } = await folder.json("audit", "--only=console", "--cause-time=0");
  assert.deepEqual([findings[0]?.message, existsSync(join(folder.cwd, "ended"))], ["console error: Late", false]);
});

test("a flow has its time, its device and the browser of its browserUrl", PATIENCE, async (t) => {
  const folder = project(t);
  const baseUrl = await siteOf(
    t,
    "<script>console.log(navigator.userAgent, devicePixelRatio, 'ontouchstart' in window)</script>",
  );
  const flowOf = (flow, devtools) => {
    folder.write(
      "flow.json",
      JSON.stringify({ target: { baseUrl, devtools }, steps: [{ action: "reload" }], ...flow }),
    );
    return folder.json("flow", "run", "flow.json");
  };
  const slow = await flowOf({ timeoutMs: 300, steps: [{ action: "waitForTimeout", timeoutMs: 9000 }] });
  assert.deepEqual([slow.status, /300 ms ran out/.test(slow.error)], ["BLOCKED", true], slow.error);
  assert.match((await flowOf({ timeoutMs: -1 })).error, /timeoutMs.* must be a number/);
  for (const [devtools, words] of [
    [{ browserUrl: "http://browser.invalid:9222" }, /browserUrl is not on loopback/],
    [{ browserUrl: "http://ann:hunter22@localhost:9222" }, /browserUrl may hold no credentials/],
    [{ reuseExistingBrowserSession: true }, /cannot set target.devtools.reuseExistingBrowserSession/],
  ]) {
    assert.match((await flowOf({}, devtools)).error, words);
  }

  const profile = join(folder.home, "theirs");
  const theirs = await chromium.launchPersistentContext(profile, {
    executablePath: (await folder.json("doctor")).checks[0].path,
    args: [
      "--remote-debugging-port=0",
      "--user-agent=Theirs",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
  folder.beforeRemoval(() => theirs.close());
  const [port] = readFileSync(join(profile, "DevToolsActivePort"), "utf8").split("\n");
  const flow = {
    timeoutMs: 200_000,
    viewport: { width: 375, height: 812, hasTouch: true, deviceScaleFactor: 2 },
    steps: [{ action: "assertConsole", includes: "Theirs 2 true" }],
  };
  const attached = await flowOf(flow, { browserUrl: `http://127.0.0.1:${port}` });
  assert.equal(attached.status, "PASS", JSON.stringify(attached));
  assert.equal(await theirs.pages()[0].evaluate("1 + 1"), 2);

  // An agent's file does not choose the server's browser.
  const { call } = await connectTo(folder, "--tools", "all");
  assert.match((await call("flow", { file: "flow.json" })).content[0].text, /browserUrl needs --connect/);
});

test("Argus: the summary rows have every count", PATIENCE, async (t) => {
  const url = await siteOf(
    t,
    `<style>:root { --ink: #000; --gap: 4px } button { transition: color 1s } .card { transition: opacity 1s }
    @media (prefers-reduced-motion: reduce) { button { transition: none } }</style><script>fetch("/stock")</script>`,
  );
  const { call } = await connectTo(project(t), "--compat", "argus");
  const rows = async () => {
    const { findings } = JSON.parse((await call("argus_audit_full", { url })).content[0].text);
    return Object.fromEntries(findings.map((row) => [row.type, row]));
  };
  const { theme_summary: theme, motion_summary: motion, har_baseline_created: created } = await rows();
  assert.deepEqual(
    [theme.rootVarCount, motion.hasAnimation, motion.hasReducedQuery, motion.animationCount, created.requestCount],
    [2, true, true, 1, 2],
  );
  const { totalCurrent, totalBaseline } = (await rows()).har_comparison_summary;
  assert.deepEqual([totalCurrent, totalBaseline], [2, 2]);
});
