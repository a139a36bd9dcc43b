// `audit --vision`, against local servers that speak each of the two protocols.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connectTo, PATIENCE, page, project, serveJson } from "./support.js";

const SECRET = "sk-live-4f9a8b7c6d5e4f3a2b1c0d9e";
const OPINIONS = JSON.stringify({
  findings: [
    { message: "The button is lost.", selector: "#buy", width: 375, aspect: "hierarchy", severity: "critical" },
    { message: "The carousel is crowded.", selector: ".carousel", width: 375, severity: "warning" },
  ],
});
const PROTOCOLS = {
  openai: {
    path: "/v1/chat/completions",
    key: (headers) => headers.authorization.replace("Bearer ", ""),
    picture: (part) => part.image_url?.url.replace("data:image/png;base64,", ""),
    reply: (content) => ({ choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", content } }] }),
  },
  anthropic: {
    path: "/v1/messages",
    key: (headers) => headers["anthropic-version"] && headers["x-api-key"],
    picture: (part) => part.source?.data,
    reply: (text) => ({
      type: "message",
      role: "assistant",
      stop_reason: "end_turn",
      content: [{ type: "text", text }],
    }),
  },
};
const AUDIT = ["audit", "index.html", "--width=375", "--only=layout", "--fail-on=info"];

function site(t, vision) {
  const folder = project(t);
  folder.write("index.html", page(`<button id="buy">Buy</button><p>${SECRET}</p><p class="private">Ann Other</p>`));
  folder.write(
    "pageglass.json",
    JSON.stringify({
      redact: { selectors: [".private"], patterns: ["sk-live-\\w+"] },
      vision: { model: "eye", ...vision },
    }),
  );
  return folder;
}

for (const [provider, protocol] of Object.entries(PROTOCOLS)) {
  test(`${provider}: opinions are added, never verified, and fail no run`, PATIENCE, async (t) => {
    const model = await serveJson(t, () => protocol.reply(`Sure:\n\`\`\`json\n${OPINIONS}\n\`\`\``));
    const { run, json, write, env } = site(t, { provider, url: model.url });
    write("brief.md", "Calm, with one clear action.");
    Object.assign(env, { PAGEGLASS_VISION_KEY: "local", OPENAI_API_KEY: "real", ANTHROPIC_API_KEY: "real" });

    const { code, stdout } = await run(...AUDIT, "--json", "--vision", "--design-brief", "brief.md");
    const told = ({ rule, origin, severity, confidence, selector, fix }) => [
      rule,
      origin,
      severity,
      confidence,
      selector,
      fix,
    ];
    assert.deepEqual(JSON.parse(stdout).findings.map(told), [
      ["vision_observation", "vision_review", "warning", "medium", "#buy", undefined],
      ["vision_observation", "vision_review", "info", "low", null, undefined],
    ]);
    assert.equal(code, 0);
    const [{ url, headers, body }] = model.calls;
    assert.deepEqual([url.pathname, protocol.key(headers), body.model], [protocol.path, "local", "eye"]);
    const [picture] = body.messages.at(-1).content.flatMap((part) => protocol.picture(part) ?? []);
    assert.equal(Buffer.from(picture, "base64").readUInt32BE(16), 375);
    assert.match(JSON.stringify(body), /one clear action/);
    assert.doesNotMatch(JSON.stringify(body), new RegExp(`${SECRET}|Ann Other`));

    const { results } = await json("recheck", JSON.parse(stdout).findings[0].id);
    assert.match(`${results[0].status}: ${results[0].reason}`, /^needs_review: it is a model's opinion/);
  });
}

test("a malformed reply, a refusal and a time-out are not checked", PATIENCE, async (t) => {
  const replies = [
    PROTOCOLS.openai.reply("Looks great!"),
    [401, { error: { message: "bad key" } }],
    new Promise(() => {}),
  ];
  const model = await serveJson(t, () => replies.shift());
  const { run, env } = site(t, { url: model.url, timeout_seconds: 2 });
  env.OPENAI_API_KEY = "real";
  for (const reason of [/not the JSON/, /401 \(bad key\)/, /2 s/]) {
    const { code, stdout } = await run(...AUDIT, "--json", "--vision");
    const { pages, findings } = JSON.parse(stdout);
    assert.deepEqual([code, findings, pages[0].not_checked[0].rule], [0, [], "vision_observation"]);
    assert.match(pages[0].not_checked[0].reason, reason);
  }
  assert.equal(model.calls[0].headers.authorization, undefined, "OpenAI's key went to another host");
});

test("a passing fault is tried again, and a reply that was cut off is called so", PATIENCE, async (t) => {
  const cut = OPINIONS.slice(0, 40);
  const thought = { type: "thinking", thinking: "Let me look." };
  const replies = [
    [529, { error: { message: "Overloaded" } }],
    { stop_reason: "max_tokens", content: [thought, { type: "text", text: cut }] },
    { choices: [{ finish_reason: "length", message: { content: cut } }] },
    [500, { error: { message: "no use" } }, { "x-should-retry": "false" }],
  ];
  const model = await serveJson(t, () => replies.shift());
  const { json } = site(t, { url: model.url });
  for (const [provider, reason] of [
    ["anthropic", /cut off .*max_tokens/],
    ["openai", /cut off .*length/],
    ["openai", /500 \(no use\)/],
  ]) {
    const { pages } = await json(...AUDIT, "--vision", "--vision-provider", provider);
    assert.match(pages[0].not_checked[0].reason, reason);
  }
  assert.deepEqual([model.calls.length, model.calls[0].body.max_tokens], [4, 16_000]);
});

test("nothing is sent without the user's permission", PATIENCE, async (t) => {
  const model = await serveJson(t, () => PROTOCOLS.openai.reply(OPINIONS));
  const { call, json } = await connectTo(site(t, { url: model.url }));
  assert.equal((await json(...AUDIT)).ok, true);
  assert.match((await call("audit", { targets: "index.html", vision: true })).content[0].text, /allow_screenshots/);
  assert.equal((await call("audit", { targets: "index.html", vision_url: model.url })).isError, true);
  assert.equal(model.calls.length, 0);
});
