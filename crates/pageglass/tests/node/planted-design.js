// Differences from a design, planted one at a time in a page that matches it.

import assert from "node:assert/strict";
import { CSS, HTML, NODES_REPLY } from "./mocks/figma.js";
import { connectTo, project } from "./support.js";

export function site(t) {
  const folder = project(t);
  folder.write("index.html", HTML);
  folder.write("site.css", CSS);
  folder.write("frame.json", `\ufeff${JSON.stringify(NODES_REPLY)}`);
  return folder;
}

/** The rule, what is replaced in the page or its sheet, and the property that is then to blame. */
export const PLANTED = [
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

/** The last one is then mended and rechecked. */
export async function assertEachIsFound(t, differences) {
  const { call, write, json } = await connectTo(site(t));
  for (const [rule, before, after, property] of differences) {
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
}
