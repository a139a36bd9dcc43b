// `design`, against a frame that is held to Figma's own description of its API.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "yaml";
import { CSS, FRAME_LINK, figmaFor, HTML, NODES_REPLY } from "./mocks/figma.js";
import { connectTo, PATIENCE, project, REPOSITORY } from "./support.js";

function site(t) {
  const folder = project(t);
  folder.write("index.html", HTML);
  folder.write("site.css", CSS);
  folder.write("frame.json", `\ufeff${JSON.stringify(NODES_REPLY)}`);
  return folder;
}

test("the frame of these tests is a valid reply of Figma's API", () => {
  const spec = parse(readFileSync(join(REPOSITORY, "node_modules/@figma/rest-api-spec/openapi/openapi.yaml"), "utf8"));
  const { schema } = spec.components.responses.GetFileNodesResponse.content["application/json"];
  const validate = new Ajv2020({ strict: false, validateFormats: false }).compile({
    ...schema,
    components: spec.components,
  });
  assert.ok(validate(NODES_REPLY), JSON.stringify(validate.errors?.slice(0, 5)));
  assert.ok(!validate({ ...NODES_REPLY, nodes: { "42:0": { document: { type: "FRAME" } } } }));
});

test("a frame is fetched once, and a limit is waited out without asking again", PATIENCE, async (t) => {
  const folder = site(t);
  const figma = await figmaFor(t, folder);
  const design = (link, ...flags) => folder.json("design", "index.html", "--figma", link, ...flags);

  const first = await design(FRAME_LINK);
  assert.deepEqual([first.findings, first.options.widths, first.pages[0].not_checked], [[], [800], []]);
  assert.deepEqual(
    first.unmatched.map(({ name }) => name),
    ["Sparkle"],
  );
  assert.equal((await design("https://www.figma.com/file/Ab3xY/Shop?node-id=42%3A0")).ok, true);
  assert.equal(figma.calls.length, 1);

  assert.match((await design(FRAME_LINK, "--node", "9-9")).error, /has no node 9:9/);
  assert.match((await design("https://www.figma.com/design/Ab3xY/Shop")).error, /no node-id/);
  figma.state.limit = 400_000;
  const stale = await folder.run("design", "index.html", "--figma", FRAME_LINK, "--refresh");
  assert.match(stale.stdout, /as it was fetched on .* answered 429 .* wait 5 days/);
  const asked = figma.calls.length;
  assert.match((await design(FRAME_LINK, "--node", "7-7")).error, /not to be called for another 5 days/);
  assert.equal(figma.calls.length, asked);
});

/** The rule, what is replaced in the page or its sheet, and the property that is then to blame. */
const PLANTED = [
  ["token_mismatch", "--brand-primary: #1a56db", "--brand-primary: #0e9f6e", "--brand-primary"],
  ["component_missing", '<span aria-label="Badge">Popular</span>', ""],
  ["text_mismatch", "Pick a plan", "Choose the plan that suits you best"],
  ["typography_mismatch", "font-size: 18px; line-height: 24px", "font-size: 18px; line-height: 40px", "line-height"],
  ["stroke_mismatch", "1px solid #d1d5db", "1px solid #dc2626", "border"],
  ["color_mismatch", "background: #7c3aed", "background: #2563eb", "background"],
  ["opacity_mismatch", "opacity: 0.8", "opacity: 0.95", "opacity"],
  ["spacing_mismatch", "padding: 23px", "padding: 47px", "padding"],
  ["gap_mismatch", "flex; gap: 24px", "flex; gap: 72px", "gap"],
  ["radius_mismatch", "border-radius: 12px", "border-radius: 4px", "border-radius"],
  ["shadow_mismatch", "0 4px 12px", "0 1px 2px", "box-shadow"],
  ["bounds_overflow", "width: 48px; height: 48px", "width: 48px; height: 96px", "height"],
  ["position_drift", "margin-left: 0", "margin-left: 60px", "margin-left"],
];

test("each of 13 planted differences gives exactly its own finding, with its line", PATIENCE, async (t) => {
  const { call, write, json } = await connectTo(site(t));
  for (const [rule, before, after, property] of PLANTED) {
    write("index.html", HTML.replace(before, after));
    write("site.css", CSS.replace(before, after));
    await call("design", { url: "index.html", figma: "frame.json" });
    const { findings } = await json("report");
    const told = findings.map(({ message }) => message).join("\n");
    assert.deepEqual([...new Set(findings.map((one) => one.rule))], [`design_${rule}`], told);
    assert.equal(new Set(findings.map(({ group }) => group)).size, 1, told);
    if (!property) continue;
    const [{ cause, fix }, line] = [findings[0], CSS.slice(0, CSS.indexOf(before)).split("\n").length];
    assert.deepEqual(
      [cause?.file, cause?.line, cause?.property, fix?.verified],
      ["site.css", line, property, true],
      told,
    );
  }
  write("site.css", CSS);
  assert.deepEqual(
    (await call("recheck", {})).structuredContent.results.map(({ status }) => status),
    ["fixed"],
  );
});

test("other ways to build the same look, and what is within the limits, give no finding", PATIENCE, async (t) => {
  const { write, json } = site(t);
  const otherwise = `
    .plans { gap: 0; } .card + .card { margin-left: 25px; }
    .card { border: 0; padding: 25px 24px 23px; border-radius: 13px; box-shadow: inset 0 0 0 1px #d1d5db, 0 5px 11px #0003; }
    #logo { width: 52px; background: #803ff0; } aside { opacity: 0.85; } small { margin-left: 15px; }
    a { padding: 0 16px; line-height: 20px; height: 40px; display: flex; align-items: center; border-radius: 20px; }`;
  write("site.css", CSS + otherwise);
  const { findings } = await json("design", "index.html", "--figma", "frame.json");
  assert.deepEqual(
    findings.map(({ message }) => message),
    [],
  );
});

test("of three cards the missing one is named, and an element that is gone is not fixed", PATIENCE, async (t) => {
  const { write, json } = site(t);
  write("site.css", CSS.replace("#7c3aed", "#000"));
  await json("design", "index.html", "--figma", "frame.json");
  write("index.html", HTML.replace('<div id="logo"></div>', "").replace(/<div class="card"><h2>Team.*?<\/div>/, ""));
  const { results, new: added } = await json("recheck");
  assert.deepEqual(
    results.map(({ status }) => status),
    ["needs_review"],
  );
  assert.deepEqual(
    added.map(({ message }) => message),
    [`the page has nothing for the design's component "Card", which says "Team"`],
  );
});
