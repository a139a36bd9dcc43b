// The calls, configs and flows that the documents of the replaced tools show, through the official client.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CSS, FRAME_LINK, figmaFor, HTML } from "./mocks/figma.js";
import { github } from "./mocks/github.js";
import { connectTo, PATIENCE, page, project, serve } from "./support.js";

/** Serves `pages`, which a test may change. Anything else is a 404. */
const siteOf = (t, pages) =>
  serve(t, ({ url }, response) => {
    const type = url.endsWith(".css") ? "text/css" : "text/html";
    response.writeHead(url in pages ? 200 : 404, { "content-type": type }).end(pages[url]);
  });

async function peer(folder, name) {
  const server = await connectTo(folder, "--compat", name);
  const text = async (tool, args = {}) => {
    const reply = await server.call(tool, args);
    assert.ok(!reply.isError, `${tool}: ${reply.content[0].text}`);
    return reply.content[0].text;
  };
  const names = (await server.client.listTools()).tools.map((tool) => tool.name);
  return { ...server, names, text, ask: async (tool, args) => JSON.parse(await text(tool, args)) };
}

const ofType = ({ findings }, type) => findings.find((finding) => finding.type === type);

test("Argus: audits, their cache, the last report and the fix loop", PATIENCE, async (t) => {
  const pages = {
    "/": page(
      '<script>console.error("No stock"); fetch("/gone")</script><form><input name="email" aria-label="Email"></form>',
    ),
  };
  const [url, folder] = [await siteOf(t, pages), project(t)];
  folder.env.TARGET_DEV_URL = url;
  const { ask, names } = await peer(folder, "argus");
  const tools = "audit audit_full compare last_report watch_snapshot get_context design_audit visual_diff pr_validate";
  assert.deepEqual(
    names,
    tools.split(" ").map((name) => `argus_${name}`),
  );
  assert.deepEqual(await ask("argus_last_report"), { error: "No reports found in reports/" });

  const quick = await ask("argus_audit", { url });
  const { severity, level, url: where } = ofType(quick, "console");
  assert.deepEqual(
    [severity, level, where, ofType(quick, "seo_missing_og").severity],
    ["warning", "error", url, "warning"],
  );
  assert.equal(ofType(quick, "network").requestUrl, `${url}gone`);
  const cached = await ask("argus_audit", { url, cache: true });
  assert.deepEqual([quick._cached, cached._cached, cached.findings], [undefined, true, quick.findings]);
  assert.ok(Date.parse(cached._cachedAt));

  const full = await ask("argus_audit_full", { url, critical: true });
  assert.deepEqual([ofType(full, "console").severity, full.summary.critical], ["critical", 1]);
  const rows =
    "font_summary form_summary motion_summary theme_summary a11y_deep_summary perf_vitals_summary har_baseline_created";
  assert.deepEqual(
    full.findings.slice(-7).map(({ type }) => type),
    rows.split(" "),
  );
  assert.equal(ofType(full, "form_summary").missingAutocomplete, 1);
  assert.ok(ofType(full, "perf_vitals_summary").fcp > 0);
  assert.ok((await ask("argus_last_report")).routes[0].errors.some(({ type }) => type === "console"));

  pages["/"] = page(
    `<script>setInterval(async () => (await fetch("/fixed")).ok && location.reload(), 100); null.price</script>`,
  );
  const first = await ask("argus_get_context");
  assert.deepEqual(
    first.critical_issues.map(({ type }) => type),
    ["uncaught_exception"],
  );
  assert.ok(ofType(await ask("argus_watch_snapshot", { url, tabId: first.open_tabs[0].id }), "uncaught_exception"));
  Object.assign(pages, { "/": page("<p>Mended</p>"), "/fixed": "" });
  let next;
  do next = await ask("argus_get_context", { snapshot_id: first.snapshot_id });
  while (next.critical_issues.length > 0);
  assert.ok(next.resolved.some(({ type }) => type === "uncaught_exception"));
  assert.deepEqual([next.new_issues, next.persisting], [[], []]);
});

test("Argus: pictures, two deployments, a design and a pull request", PATIENCE, async (t) => {
  const pages = {
    "/": page("<p>Tea</p>"),
    "/plans": HTML,
    "/site.css": CSS.replace("--brand-primary: #1a56db", "--brand-primary: red"),
  };
  const [url, folder] = [await siteOf(t, pages), project(t)];
  const staging = await siteOf(t, { "/": page("<p>Tea</p><script>null.price</script>") });
  const hub = await github(t, ["src/pages/home.tsx"]);
  await figmaFor(t, folder);
  Object.assign(folder.env, { TARGET_DEV_URL: url, TARGET_STAGING_URL: staging, ARGUS_BLOCK_ON: "none" });
  const { ask, cwd } = await peer(folder, "argus");

  assert.match(ofType(await ask("argus_compare"), "environment_difference").message, /price/);
  const look = (more) => ask("argus_visual_diff", { url, baselineDir: "shots", ...more });
  assert.equal((await look()).summary.status, "baseline_created");
  assert.ok(existsSync(join(cwd, "shots/baselines")));
  pages["/"] = page('<p style="background: #036; color: #fff; width: 2000px; height: 300px">Tea</p>');
  const changed = await look();
  assert.deepEqual([changed.summary.status, ofType(changed, "visual_regression").severity], ["regression", "critical"]);
  assert.ok(ofType(changed, "visual_diff_summary").diffPercent > 5);
  assert.ok(ofType(await look({ updateBaseline: true }), "visual_baseline_created").baselinePath);
  assert.equal((await look()).summary.status, "no_change");

  const design = await ask("argus_design_audit", { url: `${url}plans`, figmaFrameUrl: FRAME_LINK });
  const { token, expected, actual } = ofType(design, "design_token_mismatch");
  assert.deepEqual([token, expected, actual], ["--brand-primary", "#1a56db", "#ff0000"]);
  assert.deepEqual([design.summary.tokenMismatches, design.summary.colorMismatches], [1, 0]);

  const pull = await ask("argus_pr_validate", { prUrl: hub.pull, githubToken: "ghs_test" });
  assert.deepEqual(
    [pull.affectedRoutes, pull.changedFiles, pull.blocked, pull.blockOn],
    [["/"], ["src/pages/home.tsx"], false, "none"],
  );
  assert.deepEqual([pull.perRoute[0].critical, hub.state.comments], [1, []]);
});

test("visual-qa: with no config there is only its status, and a remote site is refused", PATIENCE, async (t) => {
  const folder = project(t);
  const { names, ask, write, json } = await peer(folder, "visual-qa");
  assert.deepEqual([names, (await ask("visual_status")).configured], [["visual_status"], false]);
  const complaint = async (config, ...command) => {
    write(
      "visual-qa.config.json",
      JSON.stringify({ baseUrl: "http://localhost:4321", routes: [{ path: "/" }], ...config }, null, 1),
    );
    return (await json(...command)).error;
  };
  assert.match(
    await complaint({ baseUrl: "https://shop.invalid" }, "validate-config"),
    /shop.invalid is not on this machine/,
  );
  assert.match(await complaint({}, "audit", "https://shop.invalid"), /shop.invalid is not on this machine/);
  assert.match(
    await complaint({ axe: { enabeld: true } }, "validate-config"),
    /line 9, column 3: there is no key "enabeld"/,
  );
  const preview = {
    command: ["bun", "run", "preview"],
    url: "http://localhost:4321/",
    cwd: ".",
    readyTimeoutMs: 60000,
  };
  assert.equal(await complaint({ baseUrl: undefined, preview }, "validate-config"), undefined);
});

test("visual-qa: inspect, evidence, annotate, recheck and approve", PATIENCE, async (t) => {
  let strays = 0;
  const elsewhere = await serve(t, (_, response) => response.end(String(++strays)));
  const pricing = (width) =>
    page(`<button data-billing="annual" style="padding: 12px" onclick="table.hidden = false">Annual</button>
      <p id="table" hidden style="width: ${width}">Twelve months for the price of ten</p><script src="${elsewhere}ad.js"></script>`);
  const pages = { "/": page("<p data-secret>Hidden words</p>"), "/pricing": pricing("600px") };
  const folder = project(t);
  const annual = {
    name: "annual",
    actions: [
      { type: "click", selector: "[data-billing='annual']" },
      { type: "waitForSelector", selector: "#table" },
    ],
  };
  const config = {
    name: "shop",
    baseUrl: await siteOf(t, pages),
    routes: [{ path: "/" }, { path: "/pricing", scenarios: [{ name: "default" }, annual] }],
    viewports: [
      { name: "mobile", width: 375, height: 812, isMobile: true, hasTouch: true },
      { name: "desktop", width: 1440, height: 900 },
    ],
    security: { allowRemote: false, allowedHosts: [], blockRequestsToOtherOrigins: true },
    redaction: { selectors: ["[data-secret]"], patterns: ["sk-[A-Za-z0-9]+"] },
    axe: { enabled: true, tags: ["wcag2a", "wcag2aa", "best-practice"] },
    compare: { threshold: 0.1, maxDiffRatio: 0.001 },
    capture: { fullPage: true, maxSemanticElements: 400 },
    storage: { root: ".visual-qa", keepRuns: 20 },
    vision: { adapter: "none", allowScreenshots: false },
  };
  folder.write("visual-qa.config.json", JSON.stringify(config));
  const { names, ask, call, client, cwd } = await peer(folder, "visual-qa");
  assert.deepEqual(
    names,
    ["inspect", "get_evidence", "recheck", "annotate", "approve_baseline"].map((name) => `visual_${name}`),
  );

  const { content, structuredContent: run } = await call("visual_inspect", {});
  const { id, rule, route, scenario, viewports } = run.findings.find(({ severity }) => severity === "high");
  assert.deepEqual([rule, route, scenario, viewports], ["layout_overflow", "/pricing", "annual", ["mobile"]]);
  assert.deepEqual([run.captures.length, strays, existsSync(join(cwd, ".visual-qa"))], [6, 0, true]);
  const { uri } = content.find(({ type }) => type === "resource_link");
  assert.match(uri, new RegExp(`^visual-qa://runs/${run.runId}/artifacts/`));
  assert.equal((await client.readResource({ uri })).contents[0].mimeType, "image/png");

  const evidence = await call("visual_get_evidence", { runId: run.runId, findingIds: [id], includeImages: true });
  assert.equal(evidence.content.filter(({ type }) => type === "image").length, 1);
  assert.equal(evidence.structuredContent.findings[0].boundingBox.width, 600);
  assert.doesNotMatch(
    JSON.stringify(await ask("visual_get_evidence", { routes: ["/"], includeSemantics: true })),
    /Hidden words/,
  );
  assert.equal((await ask("visual_annotate", { runId: "latest", severities: ["high"] })).annotations.length, 1);
  assert.equal((await ask("visual_approve_baseline", { viewports: ["desktop"] })).approved.length, 3);

  pages["/pricing"] = pricing("auto");
  assert.deepEqual(
    (await ask("visual_recheck", { findingIds: [id] })).results.map(({ status }) => status),
    ["fixed"],
  );
  const one = await ask("visual_inspect", { url: `${config.baseUrl}pricing`, viewports: ["mobile"] });
  assert.deepEqual(
    one.captures.map(({ viewport }) => viewport),
    ["mobile"],
  );
  assert.match((await call("visual_inspect", { viewports: ["watch"] })).content[0].text, /desktop and mobile/);
});

test("bob: what the config says is secret is masked", PATIENCE, async (t) => {
  const url = await siteOf(t, { "/": page('<p>Account ACME-778899 of</p><p class="own">Annabel Smithson</p>') });
  const folder = project(t);
  folder.write("pageglass.json", JSON.stringify({ redact: { selectors: [".own"], patterns: ["ACME-\\d+"] } }));
  const { text } = await peer(folder, "bob");
  await text("open_page", { url });
  assert.match(await text("get_page_text"), /Account \[redacted\] of\s+\[redacted\]\s*$/);
});

test("bob: a review of a broken page, in two engines", PATIENCE, async (t) => {
  const broken =
    page(`<div style="width: 900px">Wide</div><p><button id="x" style="width: 30px; height: 30px; padding: 0"
    onclick="menu.hidden = false; console.error('Menu trouble')">x</button></p><p id="menu" hidden>Open menu</p>
    <p style="color: #bbb">Faint words</p><img src="/logo.png" width="40" height="40"><p style="font-size: 9px">Tiny words</p>
    <div style="width: 80px; overflow: hidden; white-space: nowrap">Words that are cut off here</div>
    <input id="name" aria-label="Name" style="height: 44px"><script>console.log("Ready"); null.price</script>`);
  const [url, folder] = [await siteOf(t, { "/": broken, "/sound": page("<p>Sound</p>") }), project(t)];
  folder.env.BOB_BROWSER_OUT = join(folder.home, "shots");
  const { names, text, call } = await peer(folder, "bob");
  const tools =
    "open_page screenshot check_responsive audit_design read_console read_network_errors get_page_text interact close_browser";
  assert.deepEqual(names, tools.split(" "));
  assert.match((await call("audit_design", {})).content[0].text, /Call open_page first/);

  assert.match(
    await text("open_page", { url }),
    /Title: A page under test\nStatus: 200\nEngine: chromium[\s\S]*1280x900/,
  );
  assert.match(await text("read_console", { level: "pageerror" }), /^\[pageerror\] .*price/);
  assert.match(await text("read_console", { pattern: "^rea" }), /^\[log\] Ready[^\n]*\n$/);
  assert.match(await text("read_network_errors"), /^404 GET .*logo\.png/);
  assert.match(
    await text("interact", { action: "click", selector: "#x" }),
    /New console error: \[error\] Menu trouble/,
  );
  for (const [action, value, selector] of [
    ["fill", "Ann", "#name"],
    ["press", "Tab"],
    ["hover", undefined, "#x"],
    ["scroll", "100"],
    ["wait", "10"],
  ]) {
    await text("interact", { action, selector, value });
  }
  assert.equal(await text("get_page_text", { selector: "#menu" }), "Open menu\n");

  const { content } = await call("check_responsive", {});
  const [phone, , desktop] = content[0].text.split("\n\n");
  const labels = (report) => report.match(/^[A-Z ]+(?= \()/gm);
  assert.deepEqual(labels(phone), [
    "OVERFLOW",
    "SMALL TAP TARGET",
    "LOW CONTRAST",
    "MISSING ALT",
    "TINY TEXT",
    "CLIPPED",
  ]);
  assert.match(phone, /^Viewport 390px — 6 issue\(s\)/);
  assert.match(desktop, /^Viewport 1280px — 5 issue\(s\)/);
  assert.deepEqual(
    content.slice(1).map(({ mimeType }) => mimeType),
    Array(3).fill("image/jpeg"),
  );
  assert.equal((await call("screenshot", { full_page: true, format: "png" })).content[1].mimeType, "image/png");
  assert.equal(readdirSync(folder.env.BOB_BROWSER_OUT).length, 4);

  await text("open_page", { url: `${url}sound`, wait_until: "load" });
  assert.equal(await text("read_console"), "No console messages.\n");
  await text("open_page", { url, engine: "firefox", width: 390 });
  assert.match(await text("audit_design"), /^Viewport 390px — 6 issue\(s\) \[firefox\]/);
  assert.match(await text("close_browser"), /closed/);
});

const FORM =
  page(`<input name="email" aria-label="Email"><textarea aria-label="Note"></textarea><input type="file" aria-label="File">
  <select id="country" aria-label="Country"><option>DE<option>US</select><p class="spinner" hidden>Wait</p>
  <p class="card" draggable="true">Card</p><p class="tray" ondragover="event.preventDefault()" ondrop="this.id = 'dropped'">Tray</p>
  <button class="submit" onclick="if (prompt('Name?') === 'Ann') { banner.hidden = false; location.hash = 'done' }">Send</button>
  <button ondblclick="console.log('Saved twice'); fetch('/save', { method: 'POST' }); banner.hidden = false">Save</button>
  <p id="banner" hidden>Thank you</p>`);

async function flowOf(t, flow) {
  const [url, { write, json, env }] = [await siteOf(t, { "/form": FORM, "/save": "" }), project(t)];
  env.TARGET_DEV_URL = url;
  write("note.txt", "Hello");
  write("flow.json", JSON.stringify(flow(url)));
  return json("flow", "run", "flow.json");
}

test("a flow of Argus's steps runs, and goes on past a step that may fail", PATIENCE, async (t) => {
  const claim = (type, more) => ({ action: "assert", type, ...more });
  const steps = [
    { action: "navigate", path: "/form" },
    { action: "waitFor", selector: ".spinner" },
    { action: "sleep", ms: 10 },
    { action: "fill", selector: "input", value: "a@b.test" },
    { action: "fill", selector: "textarea", value: "Hello", typing: true },
    { action: "drag", sourceSelector: ".card", targetSelector: ".tray" },
    { action: "upload_file", selector: "input[type=file]", filePath: "note.txt" },
    { action: "select_option", selector: "select#country", value: "US" },
    { action: "press_key", key: "Tab" },
    claim("element_visible", { selector: "#banner", failFast: false, timeout: 100 }),
    { action: "click", selector: "button.submit" },
    { action: "handle_dialog", accept: true, text: "Ann" },
    ...["#banner", "#dropped"].map((selector) => claim("element_visible", { selector })),
    claim("element_not_visible", { selector: ".spinner" }),
    claim("url_contains", { value: "#done" }),
    ...["no_console_errors", "no_network_errors", "no_js_errors"].map((type) => claim(type)),
  ];
  const reply = await flowOf(t, () => ({ name: "checkout", steps }));
  const unpassed = reply.steps.filter(({ status }) => status !== "passed").map(({ step }) => step);
  assert.deepEqual([reply.status, unpassed], ["FAIL", [10]], JSON.stringify(reply));
  assert.match((await flowOf(t, () => [{ action: "navigate", path: "/" }, { action: "clik" }])).hint, /click/);
});

test("a flow of DevTools actions and locators runs", PATIENCE, async (t) => {
  const [save, thanks] = [{ role: "button", name: "Save", exact: true }, { text: "Thank you" }];
  const steps = [
    { action: "goto", path: "/form" },
    { action: "reload" },
    { action: "waitFor", locator: save },
    { action: "hover", locator: save },
    { action: "fill", locator: { role: "textbox", name: "Email" }, value: "a@b.test" },
    { action: "press", locator: { role: "textbox", name: "Email" }, key: "End" },
    { action: "doubleClick", locator: save },
    { action: "waitForTimeout", timeoutMs: 10 },
    { action: "assertVisible", locator: thanks },
    { action: "assertText", locator: thanks, equals: "Thank you" },
    { action: "assertURL", includes: "/form" },
    { action: "assertConsole", includes: "Saved", type: "log" },
    { action: "assertNetworkRequest", path: "/save", method: "POST", status: 200 },
    { action: "assertNoConsoleErrors" },
    { action: "screenshot", name: "saved" },
    { action: "snapshotAccessibility", name: "tree" },
    { action: "heapSummary" },
    { action: "performanceTrace" },
  ];
  const target = (baseUrl) => ({
    kind: "browser",
    baseUrl,
    browserDriver: "chrome-devtools",
    devtools: { headless: true },
  });
  const reply = await flowOf(t, (url) => ({ target: target(url), viewport: { width: 800, height: 600 }, steps }));
  assert.equal(reply.status, "PASS", JSON.stringify(reply));
  assert.ok(readdirSync(reply.folder).includes("saved.png"));
  const refused = await flowOf(t, (url) => ({ target: { ...target(url), profile: "admin" }, steps }));
  assert.deepEqual([refused.status, refused.error], ["BLOCKED", "a flow cannot set target.profile"]);
});
