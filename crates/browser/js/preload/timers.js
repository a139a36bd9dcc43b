// Runs in the page's own world. Nothing outside that world can tell that a timer is due or
// what an observer watches. It leaves no global, wraps no callback, and answers through DOM events.
(() => {
  /** A timer longer than this is a schedule, not part of loading. */
  const LONGEST_TIMEOUT_MS = 1000;
  const LONGEST_INTERVAL_MS = 250;
  /** A callback that keeps arming itself is polling or animating. */
  const MOST_REPEATS = 3;
  /** A listener keeps a query alive, and some pages make one with every frame. */
  const MOST_GUARDED_QUERIES = 500;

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
  const repeats = Object.create(null);
  /** @type {Record<string, number>} */
  let armedForResize = Object.create(null);
  let answeringResize = false;
  let answeringInput = false;
  let awaitsFrame = false;
  /** @type {Record<number, WeakRef<Element>>} */
  const watched = Object.create(null);
  let watchedCount = 0;

  /** @type {(owner: any, name: string, around: (call: () => any, args: any[]) => unknown) => void} */
  const intercept = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(() => apply(original, self, args), args),
    });
  };

  /** @type {(longest: number, repeating: boolean) => (arm: () => number, args: unknown[]) => number} */
  const noteTimer = (longest, repeating) => (arm, args) => {
    let delay = typeof args[1] === "number" ? args[1] : 0;
    if (delay > longest || typeof args[0] !== "function") return arm();
    const source = apply(sourceOf, args[0], []);
    const key = delay + source;
    const mostRepeats = delay > LONGEST_INTERVAL_MS ? 1 : MOST_REPEATS;
    let isAwaited = false;
    if (answeringResize && !repeating && !(repeats[key] > mostRepeats)) {
      armedForResize[source] = (armedForResize[source] ?? 0) + 1;
      // No second resize is coming, so a debounce need not wait for one. One that checks the clock arms itself again.
      if (armedForResize[source] === 1) args[1] = delay = 0;
      isAwaited = armedForResize[source] <= MOST_REPEATS;
    } else if (answeringInput && !repeating) {
      isAwaited = true;
    } else {
      repeats[key] = (repeats[key] ?? 0) + 1;
      isAwaited = repeats[key] <= mostRepeats;
    }
    const id = arm();
    if (isAwaited) dueAt[id] = now() + delay;
    return id;
  };

  intercept(window, "setTimeout", noteTimer(LONGEST_TIMEOUT_MS, false));
  intercept(window, "setInterval", noteTimer(LONGEST_INTERVAL_MS, true));
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(window, name, (clear, args) => {
      if (typeof args[0] === "number") delete dueAt[args[0]];
      return clear();
    });
  }
  intercept(window, "requestAnimationFrame", (request) => {
    awaitsFrame ||= answeringInput;
    return request();
  });
  intercept(IntersectionObserver.prototype, "observe", (observe, args) => {
    observe();
    watched[watchedCount++] = new Ref(args[0]);
  });

  // For a screenshot beyond the viewport, Chromium makes it 1 px for a moment. The page must not answer that.
  const isShrunk = () => innerWidth === 1 && innerHeight === 1;
  let [wasShrunk, guardedQueries] = [false, 0];
  intercept(window, "matchMedia", (match) => {
    const query = match();
    let told = query.matches;
    /** @type {(event: MediaQueryListEvent) => void} */
    const guard = (event) => {
      if (event.isTrusted && (isShrunk() || event.matches === told)) event.stopImmediatePropagation();
      else told = event.matches;
    };
    if (guardedQueries++ < MOST_GUARDED_QUERIES) query.addEventListener("change", guard);
    return query;
  });
  addEventListener("pageglass:shrunk", (event) => {
    if (wasShrunk) apply(preventDefault, event, []);
    wasShrunk = false;
  });

  let size = `${innerWidth} ${innerHeight}`;
  addEventListener(
    "resize",
    (event) => {
      if (!event.isTrusted || event.target !== window) return;
      const was = size;
      if (isShrunk()) wasShrunk = true;
      else size = `${innerWidth} ${innerHeight}`;
      if (size === was) event.stopImmediatePropagation();
      else [answeringResize, armedForResize] = [true, Object.create(null)];
    },
    true,
  );
  // What a handler arms is its answer, however often the same button was pressed before.
  for (const type of ["pointerdown", "keydown", "input"]) {
    addEventListener(
      type,
      (event) => {
        if (event.isTrusted) [answeringInput, answeringResize] = [true, false];
      },
      true,
    );
  }
  addEventListener("pageglass:timers", (event) => {
    let isAnyDue = awaitsFrame;
    answeringInput = awaitsFrame = false;
    for (const id in dueAt) {
      isAnyDue = true;
      // One more wait after it is due gives the callback its turn.
      if (dueAt[id] < now()) delete dueAt[id];
    }
    if (isAnyDue) apply(preventDefault, event, []);
    else answeringResize = false;
  });
  addEventListener("pageglass:observers", () => {
    for (const index in watched) {
      const element = watched[index].deref();
      if (element) apply(dispatchEvent, element, [new PlainEvent("pageglass:watched", { composed: true })]);
    }
  });
})();
