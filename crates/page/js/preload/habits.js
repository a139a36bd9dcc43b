// Runs in the page's own world. It notes calls that only that world can see, and answers through DOM events.
(() => {
  const MOST_HABITS = 50;
  const MOST_SEARCHED = 64 << 10;
  const TOKEN_NAME = /(token|secret|api[_-]?key)$/i;

  // The page may replace any of these later.
  const { apply } = Reflect;
  const { parse, stringify } = JSON;
  const { keys, setPrototypeOf } = Object;
  const { dispatchEvent } = EventTarget.prototype;
  const { preventDefault } = Event.prototype;
  const [Told, Trace, Address] = [CustomEvent, Error, URL];

  /** @type {{ kind: string, url: string, detail: string, stack: string }[]} The page may give arrays a `toJSON`. */
  const habits = setPrototypeOf([], null);
  let [asksForMotion, asksForScheme] = [false, false];

  /** @type {(owner: any, name: string, around: (call: () => any, args: any[], self: any) => unknown) => void} */
  const watch = (owner, name, around) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(() => apply(original, self, args), args, self),
    });
  };

  /** @type {(kind: string, address: unknown, detail: unknown, trace?: Error) => void} */
  const note = (kind, address, detail, trace = new Trace()) => {
    if (habits.length >= MOST_HABITS) return;
    try {
      const url = address === null ? "" : new Address(`${address}`, document.baseURI).href;
      habits[habits.length] = { kind, url, detail: `${detail}`.slice(0, 400), stack: `${trace.stack}` };
    } catch {
      // The call itself fails on such arguments, and says so.
    }
  };

  /** @type {Set<string>} What the server has handed out under a token's name, and the page may go on to show. */
  const tokens = new Set();
  /** @type {(value: any, depth?: number) => unknown} */
  const noteTokens = (value, depth = 0) => {
    for (const key of value && typeof value === "object" && depth < 3 ? keys(value).slice(0, MOST_HABITS) : []) {
      if (typeof value[key] !== "string") noteTokens(value[key], depth + 1);
      else if (TOKEN_NAME.test(key) && tokens.size < MOST_HABITS) tokens.add(value[key]);
    }
    return value;
  };
  watch(Response.prototype, "json", (read) => read().then(noteTokens));
  /** @type {(body: unknown) => unknown} */
  const noteBody = (body) => {
    if (typeof body !== "string") return noteTokens(body);
    try {
      if (body.length < MOST_SEARCHED)
        noteTokens(/^\w+=/.test(body) ? Object.fromEntries(new URLSearchParams(body)) : parse(body));
    } catch {
      // It is neither a form nor JSON.
    }
    return body;
  };
  watch(Response.prototype, "text", (read) => read().then(noteBody));
  /** @this {XMLHttpRequest} */
  function noteAnswer() {
    noteBody(this.response);
  }

  watch(XMLHttpRequest.prototype, "open", (open, args, request) => {
    open();
    request.addEventListener("load", noteAnswer);
    if (args.length > 2 && !args[2]) note("sync_xhr", args[1], args[0]);
  });
  if (window === top || location.protocol !== "about:") {
    for (const name of ["write", "writeln"]) {
      watch(Document.prototype, name, (write, args) => {
        note("document_write", null, args[0]);
        return write();
      });
    }
  }
  watch(globalThis.ServiceWorkerContainer?.prototype, "register", (register, args) => {
    const trace = new Trace();
    return register().then(undefined, (/** @type {unknown} */ error) => {
      note("service_worker", args[0], error, trace);
      throw error;
    });
  });
  watch(window, "matchMedia", (match, [query]) => {
    asksForMotion ||= typeof query === "string" && query.includes("reduced-motion");
    asksForScheme ||= typeof query === "string" && query.includes("color-scheme");
    return match();
  });

  /** @type {(type: string, detail: string) => void} */
  const tell = (type, detail) => void apply(dispatchEvent, window, [new Told(`pageglass:${type}`, { detail })]);
  addEventListener("pageglass:habits", () => tell("told", stringify(habits)));
  addEventListener("pageglass:tokens", () => tell("told", stringify(setPrototypeOf([...tokens], null))));
  addEventListener("pageglass:scheme", (event) => asksForScheme && apply(preventDefault, event, []));
  addEventListener("pageglass:motion", (event) => asksForMotion && apply(preventDefault, event, []));
  addEventListener(
    "pageglass:react",
    (event) => keys(event.target ?? {}).some((key) => key.startsWith("__react")) && apply(preventDefault, event, []),
    true,
  );
})();
