// Runs in the page's own world. While a check runs, it holds back what could write to a server.
// A request that is held is never answered, so the page has no failure to show or to log.
(() => {
  const MOST_HELD = 200;
  /** As in `acts/requests.rs` of the model, which judges all that is let through here. */
  const SEARCH = /\/(_?m?search|queries)\/?$/;
  const GRAPHQL_QUERY = /"query"\s*:\s*"(\s|\\[nrt])*(#|\{|query\b|fragment\b)/;
  /** Without these, the server would close the socket. */
  const HEARTBEAT =
    /^(\d{1,2}|p[io]ng|heartbeat|\s*)$|"(type|event|op|action)"\s*:\s*"(\w+:)?(p[io]ng|heartbeat|ka)"|"phoenix","heartbeat"|^\{"type":6\}/i;
  /** What a check sets off, and a debounced save may answer long after. */
  const PROVOKING = /^(focus|blur|key|resize|scroll|change|pointer|mouse)/;
  const IS_WEBKIT = "webkitConvertPointFromNodeToPage" in window;
  const IS_FIREFOX = "mozInnerScreenX" in window;

  // The page may replace any of these later.
  const { apply } = Reflect;
  const { dispatchEvent } = EventTarget.prototype;
  const [Told, Address] = [CustomEvent, URL];

  /** One of `Seal` in `engine/interception.rs`. */
  let level = "open";
  let [isWatching, isProvoked, hasUserActed] = [false, false, false];
  /** A line for each, with its method and its address. No array, whose JSON the page may change. */
  let held = "";
  /** @type {(() => void)[]} */
  const failures = [];
  /** @type {WeakMap<XMLHttpRequest, [string, string]>} */
  const opened = new WeakMap();

  /** @type {(owner: any, name: string, around: (call: () => any, args: any[], self: any) => unknown) => void} */
  const watch = (owner, name, around) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(() => apply(original, self, args), args, self),
    });
  };
  const isSealed = () => level !== "open" || isProvoked;
  /** @type {(address: unknown) => URL | null} */
  const urlOf = (address) =>
    Address.canParse(`${address}`, document.baseURI) ? new Address(`${address}`, document.baseURI) : null;
  /** @type {(body: unknown) => boolean} */
  const isQuery = (body) => typeof body === "string" && GRAPHQL_QUERY.test(body) && !/(\b|\\n)mutation\b/.test(body);

  /** @type {(method: string, address: unknown, body: unknown) => boolean} */
  function mustHold(method, address, body) {
    const url = urlOf(address);
    if (!url?.protocol.startsWith("http")) return false;
    // Whatever answers our leaving a field may be its autosave.
    if (level === "whole" && /^(blur|focusout|change)$/.test(window.event?.type ?? "")) return true;
    if (/^(GET|HEAD|OPTIONS)$/.test(method)) return level === "silent";
    return method !== "POST" || !(SEARCH.test(url.pathname) || isQuery(body));
  }

  /** @type {(method: string, address: unknown, fail?: () => void) => void} */
  function hold(method, address, fail) {
    if (held.length < MOST_HELD * 500) held += `${method} ${urlOf(address)?.href ?? ""}\n`;
    if (fail && level === "open") queueMicrotask(fail);
    else if (fail && failures.length < MOST_HELD) failures.push(fail);
  }

  function watchRequests() {
    if (isWatching) return;
    isWatching = true;
    watch(window, "fetch", (call, [input, options]) => {
      if (!isSealed()) return call();
      const request = input instanceof Request ? input : null;
      const [method, url] = [`${options?.method ?? request?.method ?? "GET"}`.toUpperCase(), request?.url ?? input];
      const decide = (/** @type {unknown} */ body) =>
        mustHold(method, url, body)
          ? new Promise((_, reject) =>
              hold(method, url, () => reject(new TypeError("Failed to fetch: held back by pageglass"))),
            )
          : call();
      const hasOwnBody = request && method === "POST" && !options?.body && !request.bodyUsed;
      return hasOwnBody ? request.clone().text().then(decide) : decide(options?.body);
    });
    watch(XMLHttpRequest.prototype, "open", (call, [method, url], request) => {
      opened.set(request, [`${method}`.toUpperCase(), url]);
      return call();
    });
    watch(XMLHttpRequest.prototype, "send", (call, [body], request) => {
      const [method, url] = opened.get(request) ?? ["GET", "about:blank"];
      if (!isSealed() || !mustHold(method, url, body)) return call();
      hold(method, url, () => {
        for (const type of ["error", "loadend"]) request.dispatchEvent(new ProgressEvent(type));
      });
    });
    watch(window, "setTimeout", (call, args) => {
      const callback = args[0];
      const answersUs = isProvoked || (level !== "open" && PROVOKING.test(window.event?.type ?? ""));
      if (!answersUs || typeof callback !== "function" || !(args[1] > 0)) return call();
      args[0] = new Proxy(callback, {
        apply(original, self, given) {
          isProvoked = !hasUserActed;
          try {
            return apply(original, self, given);
          } finally {
            isProvoked = false;
          }
        },
      });
      return call();
    });
  }

  // Elsewhere this waits for the first seal, so that a load is as a visitor's. But WebKit shows us no request of a
  // page that a service worker controls, so there a `fetch` that the page has put aside must be ours.
  if (IS_WEBKIT) watchRequests();

  // Nor do these engines show us such a worker's own requests, so it is not told of our keys and presses.
  for (const worker of [IS_WEBKIT ? Worker : null, IS_WEBKIT || IS_FIREFOX ? globalThis.ServiceWorker : null]) {
    watch(worker?.prototype, "postMessage", (call, _, self) => {
      const answersUs = isSealed() && /^(focus|blur|key|click|change)/.test(window.event?.type ?? "");
      return answersUs ? hold("SEND", self.scriptURL ?? location.href) : call();
    });
  }
  for (const socket of [WebSocket, globalThis.RTCDataChannel]) {
    watch(socket?.prototype, "send", (call, [message], self) => {
      const isHarmless = typeof message === "string" && (HEARTBEAT.test(message) || isQuery(message));
      if (!isSealed() || isHarmless) return call();
      // What Vite's client tells its server is no deed of the app's, and its address is the site's own.
      if (self.protocol !== "vite-hmr") hold("SEND", self.url ?? location.href);
    });
  }
  watch(Navigator.prototype, "sendBeacon", (call, [url]) => {
    if (!isSealed()) return call();
    hold("BEACON", url);
    return true;
  });
  watch(window, "open", (call, [url]) => {
    if (level === "open" || level === "writes") return call();
    hold("OPEN", url ?? "");
    return null;
  });
  for (const type of ["pointerdown", "keydown", "input"]) {
    addEventListener(type, () => (hasUserActed ||= level === "open"), true);
  }

  addEventListener("pageglass:seal", (event) => {
    level = `${/** @type {CustomEvent} */ (event).detail}`;
    if (level === "open") for (const fail of failures.splice(0)) fail();
    else hasUserActed = false;
    if (level !== "open") watchRequests();
    apply(dispatchEvent, window, [new Told("pageglass:held", { detail: held })]);
    held = "";
  });
})();
