// Runs in the page's own world. It notes calls that only that world can see, and answers through DOM events.
(() => {
  const MOST_HABITS = 50;

  // The page may replace any of these later.
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { keys } = Object;
  const { dispatchEvent } = EventTarget.prototype;
  const { preventDefault } = Event.prototype;
  const [Told, Trace, Address] = [CustomEvent, Error, URL];

  /** @type {{ kind: string, url: string, detail: string, stack: string }[]} */
  const habits = [];
  let asksForMotion = false;
  /** While hidden states are explored, nothing is sent and no window opens. */
  let isSealed = false;

  /** @type {(owner: any, name: string, around: (call: () => any, args: any[]) => unknown) => void} */
  const watch = (owner, name, around) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(() => apply(original, self, args), args),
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

  watch(XMLHttpRequest.prototype, "open", (open, args) => {
    open();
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
    return match();
  });

  /** @type {(type: string, detail: string) => void} */
  const tell = (type, detail) => void apply(dispatchEvent, window, [new Told(`pageglass:${type}`, { detail })]);
  for (const [owner, name, answer] of [
    [window, "open", null],
    [WebSocket.prototype, "send", undefined],
    [Navigator.prototype, "sendBeacon", true],
  ]) {
    watch(owner, `${name}`, (call) => {
      if (!isSealed) return call();
      if (name === "open") tell("refused", name);
      return answer;
    });
  }

  addEventListener("pageglass:habits", () => tell("told", stringify(habits)));
  addEventListener("pageglass:motion", (event) => asksForMotion && apply(preventDefault, event, []));
  addEventListener("pageglass:seal", () => {
    isSealed = true;
  });
  addEventListener(
    "pageglass:react",
    (event) => keys(event.target ?? {}).some((key) => key.startsWith("__react")) && apply(preventDefault, event, []),
    true,
  );
})();
