// A pricing section as Figma's API gives it, the page that is built to match it, and a server for the first.

import { serveJson } from "../support.js";

const rgba = (hex, a = 1) => {
  const [r, g, b] = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255);
  return { r, g, b, a };
};
const solid = (hex) => [{ type: "SOLID", blendMode: "NORMAL", color: rgba(hex) }];

let count = 0;
/** The frame lies somewhere on Figma's canvas. */
function node(type, name, [x, y, width, height], more) {
  const box = { x: x + 1200, y: y - 300, width, height };
  const traits = { scrollBehavior: "SCROLLS", blendMode: "PASS_THROUGH", fills: [], effects: [] };
  return { id: `42:${++count}`, type, name, absoluteBoundingBox: box, absoluteRenderBounds: box, ...traits, ...more };
}

const frame = (name, box, more, children = []) => node("FRAME", name, box, { clipsContent: false, children, ...more });
const instance = (...parts) => ({ ...frame(...parts), type: "INSTANCE", componentId: "1:1", overrides: [] });
const sized = (across, down) => ({ layoutSizingHorizontal: across, layoutSizingVertical: down });
const stack = (layoutMode, itemSpacing, down, across = down) => ({
  layoutMode,
  itemSpacing,
  paddingTop: down,
  paddingBottom: down,
  paddingLeft: across,
  paddingRight: across,
});

function text(name, characters, box, fontSize, fontWeight, color, more) {
  const style = { fontFamily: "Arial", fontSize, fontWeight, letterSpacing: 0, lineHeightPx: box[3], ...more };
  const plain = { characterStyleOverrides: [], styleOverrideTable: {}, lineTypes: ["NONE"], lineIndentations: [0] };
  return node("TEXT", name, box, { characters, style, fills: solid(color), ...plain });
}

function card(x, title, price, label, labelWidth, badge = []) {
  const shadow = { type: "DROP_SHADOW", visible: true, blendMode: "NORMAL", showShadowBehindNode: false };
  const look = {
    fills: solid("#ffffff"),
    strokes: solid("#d1d5db"),
    strokeWeight: 1,
    strokeAlign: "INSIDE",
    cornerRadius: 12,
    effects: [{ ...shadow, color: rgba("#000000", 0.2), offset: { x: 0, y: 4 }, radius: 12 }],
  };
  const button = { fills: solid("#1a56db"), styles: { fill: "S:1" }, cornerRadius: 100 };
  return instance("Card", [x, 168, 224, 176], { ...look, ...stack("VERTICAL", 12, 24), ...sized("FILL", "HUG") }, [
    text(title, title, [x + 24, 192, 176, 24], 18, 700, "#111827"),
    text("Price", price, [x + 24, 228, 176, 40], 32, 700, "#111827"),
    instance(
      "Button",
      [x + 24, 280, labelWidth + 32, 40],
      { ...button, ...stack("HORIZONTAL", 0, 10, 16), ...sized("HUG", "HUG") },
      [text("Label", label, [x + 40, 290, labelWidth, 20], 14, 400, "#ffffff", { textCase: "UPPER" })],
    ),
    ...badge,
  ]);
}

const badge = instance("Badge", [432, 176, 72, 20], { fills: solid("#fde68a"), layoutPositioning: "ABSOLUTE" }, [
  text("Popular", "Popular", [447, 176, 42, 20], 12, 400, "#111827"),
]);

const FRAME = {
  ...frame("Pricing page", [0, 0, 800, 600], { fills: solid("#f9fafb"), ...stack("VERTICAL", 24, 40) }, [
    node("RECTANGLE", "Logo", [40, 40, 48, 48], { fills: solid("#7c3aed"), ...sized("FIXED", "FIXED") }),
    text("Headline", "Pick a plan", [40, 112, 720, 32], 28, 700, "#111827"),
    frame("Plans", [40, 168, 720, 176], { ...stack("HORIZONTAL", 24, 0), ...sized("FILL", "HUG") }, [
      card(40, "Solo", "$9", "Start", 45),
      card(288, "Team", "$29", "Try it", 42, [badge]),
      card(536, "Firm", "$99", "Call us", 58),
    ]),
    frame("Group 7", [40, 368, 300, 40], { opacity: 0.8 }, [
      node("RECTANGLE", "Rectangle 3", [40, 368, 300, 40], { fills: solid("#e5e7eb") }),
      text("Prices include tax", "Prices include tax", [52, 378, 110, 20], 14, 400, "#111827"),
    ]),
    text("Small print", "Cancel at any time", [40, 432, 116, 20], 14, 400, "#4b5563"),
    node("RECTANGLE", "Sparkle", [700, 560, 20, 20], { fills: solid("#ff0000"), layoutPositioning: "ABSOLUTE" }),
    { ...instance("Old banner", [0, 0, 800, 30], { fills: solid("#000000") }), visible: false },
  ]),
  id: "42:0",
};

export const NODES_REPLY = {
  name: "Shop",
  role: "viewer",
  lastModified: "2026-01-05T10:00:00Z",
  editorType: "figma",
  thumbnailUrl: "",
  version: "7",
  nodes: {
    "42:0": {
      document: FRAME,
      components: {},
      componentSets: {},
      schemaVersion: 0,
      styles: { "S:1": { key: "a1", name: "Brand/Primary", description: "", remote: false, styleType: "FILL" } },
    },
  },
};

export const FRAME_LINK = "https://www.figma.com/design/Ab3xY/Shop?node-id=42-0&t=abc";

export const CSS = `:root { --brand-primary: #1a56db; }
* { box-sizing: border-box; margin: 0; }
body { background: #f9fafb; font: 14px/20px Arial; color: #111827; }
main { padding: 40px; display: grid; gap: 24px; }
#logo { width: 48px; height: 48px; background: #7c3aed; }
.headline { font-size: 28px; line-height: 32px; }
.plans { display: flex; gap: 24px; }
.card { flex: 1; position: relative; display: flex; flex-direction: column; align-items: start; row-gap: 12px; }
.card { padding: 23px; background: #fff; }
.card { border: 1px solid #d1d5db; }
.card { border-radius: 12px; }
.card { box-shadow: 0 4px 12px #0003; }
h2 { font-size: 18px; line-height: 24px; }
.price { font: bold 32px/40px Arial; }
a { padding: 10px 16px; border-radius: 9999px; background: var(--brand-primary); color: #fff; text-transform: uppercase; }
[aria-label=Badge] { position: absolute; top: 7px; right: 7px; width: 72px; background: #fde68a; font-size: 12px; text-align: center; }
aside { width: 300px; padding: 10px 12px; background: #e5e7eb; opacity: 0.8; }
small { font-size: 14px; color: #4b5563; margin-left: 0; }
`;

const built = (title, price, label, more = "") =>
  `<div class="card"><h2>${title}</h2><p class="price">${price}</p><a data-testid="button" href="#">${label}</a>${more}</div>`;

export const HTML = `<!doctype html><html lang="en"><title>Plans</title><link rel="stylesheet" href="site.css">
<main><div id="logo"></div><h1 class="headline">Pick a plan</h1>
<div class="plans">${built("Solo", "$9", "Start")}${built("Team", "$29", "Try it", '<span aria-label="Badge">Popular</span>')}${built("Firm", "$99", "Call us")}</div>
<aside>Prices include tax</aside><small>Cancel at any time</small></main>`;

/** Points the project at it. While `state.limit` is set, it answers 429 with that many seconds. */
export async function figmaFor(t, { env }) {
  const state = { limit: 0 };
  const server = await serveJson(t, ({ url, headers }) => {
    if (headers["x-figma-token"] !== "figd_test") return [403, { status: 403, err: "Invalid token" }];
    if (state.limit) return [429, { status: 429, err: "Rate limit exceeded" }, { "retry-after": state.limit }];
    if (url.pathname !== "/v1/files/Ab3xY/nodes") return [404, { status: 404, err: "Not found" }];
    const id = url.searchParams.get("ids");
    return { ...NODES_REPLY, nodes: { [id]: NODES_REPLY.nodes[id] ?? null } };
  });
  Object.assign(env, { PAGEGLASS_FIGMA_API: server.url, FIGMA_API_TOKEN: "figd_test" });
  return { ...server, state };
}
