// `design`, against a frame that is held to Figma's own description of its API.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "yaml";
import { CSS, FRAME_LINK, figmaFor, HTML, NODES_REPLY } from "./mocks/figma.js";
import { assertEachIsFound, PLANTED, site } from "./planted-design.js";
import { PATIENCE, REPOSITORY } from "./support.js";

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

test("a planted colour, a missing layer and a shift each give their own finding, with its line", PATIENCE, (t) =>
  assertEachIsFound(
    t,
    PLANTED.filter(([rule]) => ["color_mismatch", "component_missing", "position_drift"].includes(rule)),
  ),
);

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
