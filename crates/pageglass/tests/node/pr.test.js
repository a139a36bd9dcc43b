// `pr` in a real git repository, what it posts, and the formats for CI.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { github } from "./mocks/github.js";
import { BINARY, outcomeOf, PATIENCE, page, project, REPOSITORY } from "./support.js";

const QUICK = ["--width=375", "--only=layout_overflow,text_tiny"];
const HOSTILE = "@octocat &lt;img src=x&gt; [a](http://a.test) ::error::x ]]&gt;";
const SOUND = "p { margin: 0; }\n.total {\n  color: #111;\n  width: auto;\n}\n";

/** The app is in a folder of the repository. No name ties `totals.css` to the cart: only a run can. */
function shop(t) {
  const folder = project(t);
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@t.test", ...args], {
      cwd: folder.cwd,
      encoding: "utf8",
    }).trim();
  folder.write("web/index.html", page("<p>Welcome</p>"));
  folder.write("web/about.html", page("<p>About us</p>"));
  folder.write("web/cart.html", page(`<link rel="stylesheet" href="css/totals.css"><p class="total">${HOSTILE}</p>`));
  folder.write("web/css/totals.css", SOUND);
  folder.write("pageglass.json", JSON.stringify({ base_url: "web", routes: ["/", "/about.html", "/cart.html"] }));
  const commit = (message) => git("add", "-A") + git("commit", "-m", message);
  git("init", "-b", "main");
  commit("Open the shop");
  git("switch", "-q", "-c", "topic");
  const breakCart = () => {
    folder.write("web/css/totals.css", SOUND.replace("auto", "900px"));
    commit("Widen the total");
    return git("rev-parse", "HEAD");
  };
  return { ...folder, breakCart, git, commit };
}

/** The action's last step, as a runner starts it. */
async function action({ env, cwd, home }, more) {
  const runner = {
    GITHUB_ACTIONS: "true",
    GITHUB_TOKEN: "ghs_test",
    GITHUB_OUTPUT: join(home, "out"),
    RUNNER_TEMP: home,
  };
  const inputs = { BLOCK_ON: "critical", ARGUMENTS: QUICK.join(" "), ...more };
  const all = { ...env, ...runner, ...inputs, PATH: `${dirname(BINARY)}:${env.PATH}` };
  writeFileSync(runner.GITHUB_OUTPUT, "");
  const outcome = await outcomeOf(spawn("sh", [join(REPOSITORY, "scripts/action")], { cwd, env: all }));
  return { ...outcome, outputs: readFileSync(runner.GITHUB_OUTPUT, "utf8") };
}

function assertIsSarif(log) {
  const require = createRequire(import.meta.resolve("@microsoft/jest-sarif"));
  const ajv = new (require("ajv"))({ schemaId: "auto", validateSchema: false });
  const validate = ajv.compile(require("./schemas/sarif-2.1.0-rtm.5.json"));
  assert.ok(validate(log), JSON.stringify(validate.errors));
  assert.ok(!validate({ ...log, runs: [{}] }));
}

test("a commit that breaks one route is blocked, there only, and on its line", PATIENCE, async (t) => {
  const { run, json, env, breakCart, home } = shop(t);
  const before = await json("audit", ...QUICK);
  const hub = await github(t, ["web/css/totals.css"], breakCart());

  const local = await run("pr", "--base", "main", "--json", ...QUICK);
  const { pages, routes, blocked, findings } = JSON.parse(local.stdout);
  assert.deepEqual([local.code, blocked, pages.map(({ route }) => route)], [2, true, ["/cart.html"]]);
  assert.deepEqual(routes, [{ route: "/cart.html", why: ["it loads web/css/totals.css"] }]);

  Object.assign(env, { GITHUB_TOKEN: "ghs_test", GITHUB_STEP_SUMMARY: join(home, "summary.md") });
  hub.state.comments.push(...Array.from({ length: 130 }, (_, id) => ({ id, body: "Nice", user: { type: "User" } })));
  hub.state.throttled = 1;
  const sarif = JSON.parse((await run("pr", hub.pull, "--format=sarif", ...QUICK)).stdout);
  assert.equal((await run("pr", hub.pull, "--block-on=none", ...QUICK)).code, 0);
  const { comments, statuses, checks } = hub.state;
  assert.deepEqual([comments.length, statuses.map(({ state }) => state)], [131, ["failure", "success"]]);
  const [{ path, start_line: line, annotation_level: level }] = checks[0].annotations;
  assert.deepEqual([checks[0].conclusion, path, line, level], ["failure", "web/css/totals.css", 4, "failure"]);

  assertIsSarif(sarif);
  const [{ locations, partialFingerprints }] = sarif.runs[0].results;
  const { artifactLocation, region } = locations[0].physicalLocation;
  assert.deepEqual([artifactLocation.uri, region.startLine], ["web/css/totals.css", 4]);
  assert.deepEqual(partialFingerprints, { "pageglassFindingId/v1": findings[0].id });
  assert.deepEqual([statuses[0].context, checks[0].name], ["pageglass", "pageglass findings"]);

  const notes = (await run("release-notes", before.run, "latest", "--from-tag=v1", "--to-tag=v2")).stdout;
  assert.match(notes, /v1.*v2[\s\S]*New[\s\S]*layout_overflow/);
  for (const markdown of [comments.at(-1).body, readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"), notes]) {
    assert.match(markdown, /octocat[\s\S]*totals\.css:4/);
    assert.doesNotMatch(markdown, /@octocat|<img|[^\\]\]\(|::error/);
  }
  const junit = (await run("report", "--format=junit")).stdout;
  assert.match(junit, /<testsuites[\s\S]*octocat &lt;img/);
});

test("past 3,000 files every route is audited, and 60 annotations go in two requests", PATIENCE, async (t) => {
  const { json, env, write, git, commit } = shop(t);
  for (const name of ["about", "cart"]) {
    const lines = Array.from({ length: 30 }, (_, index) => `setTimeout(() => ${name}${"x".repeat(index)});`);
    write(`web/${name}.js`, lines.join("\n"));
    write(`web/${name}.html`, page(`<script src="${name}.js"></script>`));
  }
  commit("Add the scripts");
  const hub = await github(
    t,
    Array.from({ length: 3001 }, (_, index) => `docs/${index}.md`),
    git("rev-parse", "HEAD"),
  );
  env.GITHUB_TOKEN = "ghs_test";
  const reply = await json("pr", hub.pull, "--width=375", "--only=uncaught_exception");
  assert.deepEqual([reply.pages.length, reply.changed_files.length], [3, 3000]);
  assert.match(reply.routes[0].why[0], /only a part/);
  assert.equal(hub.state.checks[0].annotations.length, 60);
});

test("the action, with a fork's token, keeps the result and has the runner mark the line", PATIENCE, async (t) => {
  const folder = shop(t);
  const { home, breakCart } = folder;
  const hub = await github(t, ["web/css/totals.css", "package.json"], breakCart());
  hub.state.isFork = true;
  const { code, stdout, stderr, outputs } = await action(folder, { PULL_REQUEST: hub.pull });
  assert.equal(code, 2);
  assert.match(
    stdout,
    /^::stop-commands::(\w{32})\n[\s\S]*3 of 3 routes[\s\S]*comment was not posted[\s\S]*\n::\1::\n$/,
  );
  assert.match(stderr, /^::error file=web\/css\/totals\.css,line=4,title=layout_overflow::/m);
  assert.equal(outputs, `sarif=${home}/pageglass.sarif\nblocked=true\n`);
  assertIsSarif(JSON.parse(readFileSync(join(home, "pageglass.sarif"), "utf8")));
});

test("the action keeps its SARIF when a page fails, and never offers an earlier run's", PATIENCE, async (t) => {
  const folder = shop(t);
  const path = join(folder.home, "pageglass.sarif");
  folder.breakCart();
  const flags = `${QUICK.join(" ")} --cause-time=0 --store kept`;
  const { code, outputs } = await action(folder, { ARGUMENTS: `web/cart.html web/gone.html ${flags}` });
  assert.deepEqual([code, outputs], [1, `sarif=${path}\nblocked=true\n`]);
  const [{ results, invocations }] = JSON.parse(readFileSync(path, "utf8")).runs;
  assert.deepEqual([results[0].ruleId, invocations[0].executionSuccessful], ["layout_overflow", false]);
  assert.equal((await action(folder, { ARGUMENTS: `web/gone.html ${flags}` })).outputs, "blocked=true\n");
});

test("in a merge queue, the queue's commit gets the status for all that it would merge", PATIENCE, async (t) => {
  const folder = shop(t);
  const [hub, commit] = [await github(t, ["web/about.html"]), folder.breakCart()];
  Object.assign(hub.state, { outages: 1, queue: { [`main...${commit}`]: ["web/about.html", "web/cart.html"] } });
  const event = join(folder.home, "event.json");
  writeFileSync(event, JSON.stringify({ merge_group: { base_ref: "refs/heads/main", head_sha: commit } }));
  const { code, stdout } = await action(folder, {
    GITHUB_EVENT_PATH: event,
    GITHUB_SERVER_URL: hub.url.slice(0, -1),
    GITHUB_REPOSITORY: "acme/shop",
    QUEUE_BRANCH: `refs/heads/gh-readonly-queue/main/pr-7-${"a".repeat(40)}`,
  });
  assert.match(stdout, /2 of 3 routes/);
  const statuses = hub.state.statuses.map((status) => [status.commit, status.state]);
  assert.deepEqual([code, statuses, hub.state.comments], [2, [[commit, "failure"]], []]);
});

test("a verdict goes only to the commit that was audited", PATIENCE, async (t) => {
  const { run, env, git, write, breakCart } = shop(t);
  const [sound, broken] = [git("rev-parse", "HEAD"), breakCart()];
  const hub = await github(t, ["web/cart.html"], broken);
  env.GITHUB_TOKEN = "ghs_test";
  const posted = async (...flags) => {
    await run("pr", hub.pull, "--cause-time=0", ...QUICK, ...flags);
    const { statuses, checks, comments } = hub.state;
    const commits = [...statuses.splice(0).map(({ commit }) => commit), ...checks.splice(0).map((run) => run.head_sha)];
    return [...commits, comments.splice(0).length];
  };

  write("web/css/totals.css", SOUND);
  assert.deepEqual(await posted(), [0], "an uncommitted fix");
  assert.deepEqual(await posted("--commit", broken), [broken, broken, 1]);
  git("switch", "-q", "--discard-changes", "main");
  assert.deepEqual(await posted(), [sound, sound, 0], "a job that a push has overtaken");
  write("notes.txt", "To do");
  git("merge", "--no-ff", broken, "-m", `Merge ${broken} into ${sound}`);
  assert.deepEqual(await posted(), [broken, broken, 1], "GitHub's trial merge");
  git("rm", "-q", "--cached", "web/css/totals.css");
  git("commit", "-m", "Lose a sheet");
  assert.deepEqual(await posted(), [0], "a sheet that was not committed");
});
