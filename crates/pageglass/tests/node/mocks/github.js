// Pull request 7 of acme/shop on a GitHub Enterprise server, with the limits that the real API has.

import { serveJson } from "../support.js";

export async function github(t, files, sha = "abc123") {
  const state = {
    head: sha,
    comments: [],
    statuses: [],
    checks: [],
    isFork: false,
    throttled: 0,
    outages: 0,
    queue: {},
  };
  const paged = (url, all) => {
    const [page, size] = [
      Number(url.searchParams.get("page") ?? 1),
      Math.min(100, url.searchParams.get("per_page") ?? 30),
    ];
    const link = page * size < all.length ? `<${url}>; rel="next"` : `<${url}>; rel="first"`;
    return [200, all.slice((page - 1) * size, page * size), { link }];
  };
  const write = (route, body) => {
    const annotations = body.output?.annotations ?? [];
    const isTooLong = (body.body ?? body.output?.summary ?? "").length > 65535 || body.description?.length > 140;
    if (annotations.length > 50 || isTooLong) return [422, { message: "Validation Failed" }];
    const edited = state.comments.find(({ id }) => route === `PATCH issues/comments/${id}`);
    if (edited) return Object.assign(edited, body);
    if (route === "POST issues/7/comments")
      return [201, { id: state.comments.push({ id: 900, user: { type: "Bot" }, ...body }) }];
    const [, commit] = route.match(/^POST statuses\/(\w+)$/) ?? [];
    if (commit && state.outages-- > 0) return [502, { message: "Server Error" }];
    if (commit) return [201, { id: state.statuses.push({ ...body, commit }) }];
    if (route === "POST check-runs") return [201, { id: state.checks.push({ ...body, annotations }) }];
    if (route !== `PATCH check-runs/${state.checks.length}`) return [404, { message: "Not Found" }];
    return { id: state.checks.at(-1).annotations.push(...annotations) };
  };
  const server = await serveJson(t, ({ method, url, headers, body }) => {
    const route = `${method} ${url.pathname.replace("/api/v3/repos/acme/shop/", "")}`;
    if (state.throttled-- > 0)
      return [403, { message: "You have exceeded a secondary rate limit" }, { "retry-after": 1 }];
    if (route === "GET pulls/7") return { head: { sha: state.head }, changed_files: files.length };
    if (route === "GET pulls/7/files")
      return paged(
        url,
        files.slice(0, 3000).map((filename) => ({ filename })),
      );
    const queued = state.queue[route.replace("GET compare/", "")];
    if (queued) return { files: queued.slice(0, 300).map((filename) => ({ filename })) };
    if (route === "GET issues/7/comments") return paged(url, state.comments);
    const mayWrite = method !== "GET" && !state.isFork && headers.authorization === "Bearer ghs_test";
    return mayWrite ? write(route, body) : [403, { message: "Resource not accessible by integration" }];
  });
  return { ...server, state, pull: `${server.url}acme/shop/pull/7` };
}
