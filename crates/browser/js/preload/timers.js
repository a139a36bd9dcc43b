// The only script in the page's own world. Nothing outside that world can tell that a timer is due or
// what an observer watches. It leaves no global, wraps no callback, and answers through DOM events.
(() => {
  /** A timer longer than this is a schedule, not part of loading. */
  const LONGEST_TIMEOUT_MS = 1000;
  const LONGEST_INTERVAL_MS = 250;
  /** A callback that keeps arming itself is polling or animating. */
  const MOST_REPEATS = 3;

  // The page may replace any of these later.
  const { apply } = Reflect;
  const now = performance.now.bind(performance);
  const { dispatchEvent } = EventTarget.prototype;
  const { preventDefault } = Event.prototype;
  const sourceOf = Function.prototype.toString;
  const PlainEvent = Event;
  const Ref = WeakRef;

  /** @type {Record<number, number>} */
  const dueAt = Object.create(null);
  /** @type {Record<string, number>} */
  let repeats = Object.create(null);
  /** @type {Record<number, WeakRef<Element>>} */
  let watched = Object.create(null);
  let watchedCount = 0;

  /** @type {(owner: any, name: string, after: (result: any, args: any[]) => void) => void} */
  const observeCalls = (owner, name, after) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = apply(original, self, args);
        after(result, args);
        return result;
      },
    });
  };

  /** @type {(longest: number) => (id: number, args: unknown[]) => void} */
  const noteTimer = (longest) => (id, args) => {
    const delay = typeof args[1] === "number" ? args[1] : 0;
    if (delay > longest || typeof args[0] !== "function") return;
    const key = delay + apply(sourceOf, args[0], []);
    repeats[key] = (repeats[key] ?? 0) + 1;
    if (repeats[key] <= (delay > LONGEST_INTERVAL_MS ? 1 : MOST_REPEATS)) dueAt[id] = now() + delay;
  };

  observeCalls(window, "setTimeout", noteTimer(LONGEST_TIMEOUT_MS));
  observeCalls(window, "setInterval", noteTimer(LONGEST_INTERVAL_MS));
  for (const name of ["clearTimeout", "clearInterval"]) observeCalls(window, name, (_, args) => delete dueAt[args[0]]);
  observeCalls(IntersectionObserver.prototype, "observe", (_, args) => {
    watched[watchedCount++] = new Ref(args[0]);
  });

  addEventListener("pageglass:timers", (event) => {
    for (const id in dueAt) {
      apply(preventDefault, event, []);
      // One more wait after it is due gives the callback its turn.
      if (dueAt[id] < now()) delete dueAt[id];
    }
  });
  addEventListener("pageglass:observers", () => {
    for (const index in watched) {
      const element = watched[index].deref();
      if (element) apply(dispatchEvent, element, [new PlainEvent("pageglass:watched", { composed: true })]);
    }
  });
  addEventListener("pageglass:resizing", () => {
    repeats = Object.create(null);
  });
  addEventListener("pagehide", () => {
    watched = Object.create(null);
  });
})();
