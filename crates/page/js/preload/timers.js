// Runs in the page's own world. Nothing outside that world can tell that a timer is due or
// what an observer watches. It leaves no global, wraps no callback, and answers through DOM events.
(() => {
  /** A timer up to this long is waited for. A longer one can be asked to run early. */
  const LONGEST_TIMEOUT_MS = 1000;
  const LONGEST_INTERVAL_MS = 250;
  /** A panel may open this long after the focus has entered it. A longer timer is a tooltip's. */
  const LONGEST_FOCUS_ANSWER_MS = 120;
  /** A callback that keeps arming itself is polling or animating. */
  const MOST_REPEATS = 3;
  /** How long after the load a timer may still bring content. One beyond it is a schedule. */
  const HORIZON_MS = 10500;
  const LATEST_OF_NOTE_MS = 120000;
  /** A shorter interval is an animation. */
  const SHORTEST_HURRIED_MS = 20;
  const MOST_HURRIED_RUNS = 110;
  const MOST_HURRIED_POLLS = 5;
  /** A frame that was asked for since then is one of a loop. */
  const FRAME_LOOP_MS = 40;
  /** Debounces that answer a resize are this much shorter, which keeps their order. */
  const HURRY_FACTOR = 100;
  /** For each frame of an animation that goes by the date, as jQuery's and GSAP's do. */
  const RUSH_MS = 150;

  // The page may replace any of these later.
  const { apply, construct } = Reflect;
  const now = performance.now.bind(performance);
  const { dispatchEvent } = EventTarget.prototype;
  const { preventDefault } = Event.prototype;
  const sourceOf = Function.prototype.toString;
  const PlainEvent = Event;
  const { keys } = Object;
  const Ref = WeakRef;
  const [armTimeout, disarm] = [setTimeout, clearTimeout];
  const { finally: afterwards } = Promise.prototype;
  const { concat, slice } = Array.prototype;
  const entriesOfType = performance.getEntriesByType.bind(performance);
  const requestFrame = requestAnimationFrame.bind(window);
  /** @type {(news: string) => unknown} */
  const tell = (news) => apply(dispatchEvent, window, [new PlainEvent(`pageglass:${news}`)]);

  /** @type {Record<number, number>} */
  const dueAt = Object.create(null);
  /** @type {Record<string, number>} */
  const repeats = Object.create(null);
  /** @type {Record<string, number>} */
  let armedForResize = Object.create(null);
  /** @type {Record<number, number>} When each short timer, such as that of an animation, has run for the last time. */
  const ticksUntil = Object.create(null);
  let isFrameDue = false;
  let answeringResize = false;
  let answeringInput = false;
  let answeringFocus = false;
  let awaitsFrame = false;
  /** @type {Record<number, WeakRef<Element>>} */
  const watched = Object.create(null);
  let watchedCount = 0;
  let [bodiesBeingRead, askedForFrameAt, hasWorker] = [0, -Infinity, false];

  /**
   * @typedef {object} Scheduled
   * @property {WeakRef<Function>} callback Weakly, or what it holds would look like a leak.
   * @property {unknown[]} rest
   * @property {string} key The same for each timer that one line of code arms.
   * @property {number} delay
   * @property {boolean} repeating
   * @property {number} fires By the real clock.
   * @property {number} due By a clock that jumps to each timer that is run early.
   */
  /** @type {Record<number, Scheduled>} */
  const scheduled = Object.create(null);
  /** @type {Record<string, number>} */
  const hurriedRuns = Object.create(null);
  let [skippedMs, lastHurried] = [0, ""];
  const horizon = () => {
    const loads = /** @type {PerformanceNavigationTiming[]} */ (entriesOfType("navigation"));
    return (loads[0]?.loadEventEnd || now()) + HORIZON_MS;
  };

  /** How far the date was moved on to end animations. */
  let rushedMs = 0;
  let isDateForward = false;

  /** A timer that asks the date whether its time has come must get the answer that it would have had. */
  function setDateForward() {
    if (isDateForward) return;
    isDateForward = true;
    const { now: dateNow } = Date;
    const later = () => dateNow() + ((skippedMs + rushedMs) | 0);
    Date.now = later;
    globalThis.Date = new Proxy(Date, {
      construct: (Original, args, kind) => construct(Original, args.length > 0 ? args : [later()], kind),
    });
  }

  /** @type {(timer: Scheduled) => boolean} */
  const mayBringContent = ({ key, delay, due }) =>
    delay <= HORIZON_MS && (!hurriedRuns[key] || (due <= horizon() && hurriedRuns[key] < MOST_HURRIED_RUNS));

  /** @type {(counts: (timer: Scheduled) => boolean) => number | undefined} The id of the first that is due. */
  const nextScheduled = (counts) => {
    let next;
    for (const id in scheduled) {
      const timer = scheduled[id];
      if (!timer.repeating && timer.fires <= now()) delete scheduled[id];
      else if (counts(timer) && (next === undefined || timer.due < scheduled[next].due)) next = +id;
    }
    return next;
  };

  /** Whether a frame's callback or a short timer is due. That also forgets the timers that have fired. */
  const isTicking = () => {
    for (const id in ticksUntil) if (ticksUntil[id] < now()) delete ticksUntil[id];
    return isFrameDue || keys(ticksUntil).length > 0;
  };

  /** @type {(owner: any, name: string, around: (call: () => any, args: any[]) => unknown) => void} */
  const intercept = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(() => apply(original, self, args), args),
    });
  };

  /** @type {(longest: number, repeating: boolean) => (arm: () => number, args: unknown[]) => number} */
  const noteTimer = (longest, repeating) => (arm, args) => {
    let delay = typeof args[1] === "number" || typeof args[1] === "string" ? +args[1] || 0 : 0;
    // The page may have broken the iterators that destructuring uses.
    const callback = args[0];
    if (delay > LATEST_OF_NOTE_MS || typeof callback !== "function") return arm();
    const isTick = delay > 0 && delay < SHORTEST_HURRIED_MS;
    const source = apply(sourceOf, callback, []);
    const key = delay + source;
    /** @type {(id: number) => number} */
    const schedule = (id) => {
      const fires = now() + delay;
      if (delay >= SHORTEST_HURRIED_MS) {
        scheduled[id] = {
          callback: new Ref(callback),
          rest: apply(slice, args, [2]),
          key,
          delay,
          repeating,
          fires,
          due: fires + skippedMs,
        };
      }
      // That also forgets those that have fired.
      if (id % 256 === 0) nextScheduled(() => false);
      return id;
    };
    if (delay > longest) return schedule(arm());
    const mostRepeats = delay > LONGEST_INTERVAL_MS ? 1 : MOST_REPEATS;
    let isAwaited = false;
    if (answeringResize && !repeating && !(repeats[key] > mostRepeats)) {
      armedForResize[source] = (armedForResize[source] ?? 0) + 1;
      // No second resize is coming, so a debounce need not wait for one. One that checks the clock arms itself again.
      if (armedForResize[source] === 1) {
        args[1] = delay = (delay / HURRY_FACTOR) | 0;
        // The wait would have outlasted the transitions, so they are ended first.
        apply(armTimeout, window, [() => tell("hurrying"), delay]);
      }
      isAwaited = armedForResize[source] <= MOST_REPEATS;
    } else if ((answeringInput || (answeringFocus && delay <= LONGEST_FOCUS_ANSWER_MS)) && !repeating) {
      isAwaited = true;
    } else {
      repeats[key] = (repeats[key] ?? 0) + 1;
      isAwaited = repeats[key] <= mostRepeats;
    }
    const id = arm();
    if (isAwaited) dueAt[id] = now() + delay;
    if (isTick) ticksUntil[id] = repeating ? Infinity : now() + delay;
    if (id % 256 === 0) isTicking();
    return schedule(id);
  };

  intercept(window, "setTimeout", noteTimer(LONGEST_TIMEOUT_MS, false));
  intercept(window, "setInterval", noteTimer(LONGEST_INTERVAL_MS, true));
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(window, name, (clear, args) => {
      if (typeof args[0] === "number") {
        delete dueAt[args[0]];
        delete scheduled[args[0]];
        delete ticksUntil[args[0]];
      }
      return clear();
    });
  }
  intercept(window, "requestAnimationFrame", (request) => {
    awaitsFrame ||= answeringInput;
    askedForFrameAt = now();
    // Ours runs before the page's, which may ask again.
    if (!isFrameDue) requestFrame(() => (isFrameDue = false));
    isFrameDue = true;
    return request();
  });
  /** @type {(owner: object | undefined, names: string[]) => void} For calls whose effects come in a later task. */
  const awaitAnswer = (owner, names) => {
    for (const name of owner ? names : []) {
      intercept(owner, name, (call) => {
        awaitsFrame ||= answeringInput || answeringResize;
        return call();
      });
    }
  };
  awaitAnswer(History.prototype, ["back", "forward", "go"]);
  awaitAnswer(window, ["open"]);
  awaitAnswer(MessagePort.prototype, ["postMessage"]);
  awaitAnswer(globalThis.Clipboard?.prototype, ["write", "writeText"]);
  awaitAnswer(FileReader.prototype, ["readAsDataURL", "readAsText"]);
  awaitAnswer(HTMLCanvasElement.prototype, ["toBlob"]);
  awaitAnswer(IDBDatabase.prototype, ["transaction"]);
  let queuedCount = 0;
  /** @type {(owner: any, name: string) => void} For an answer that is put off until the page has nothing else to do. */
  const awaitQueued = (owner, name) => {
    const queue = owner?.[name];
    if (!queue) return;
    intercept(owner, name, (call) => {
      const result = call();
      armedForResize[name] = (armedForResize[name] ?? 0) + 1;
      if (answeringInput || (answeringResize && armedForResize[name] <= MOST_REPEATS)) {
        const id = -++queuedCount;
        dueAt[id] = now() + LONGEST_INTERVAL_MS;
        // Ours is last in the queue.
        apply(queue, owner, [() => delete dueAt[id], { priority: "background" }]);
      }
      return result;
    });
  };
  awaitQueued(window, "requestIdleCallback");
  awaitQueued(Reflect.get(window, "scheduler"), "postTask");
  globalThis.Worker = new Proxy(Worker, {
    construct(Original, args, kind) {
      hasWorker = true;
      return construct(Original, args, kind);
    },
  });
  // A response that nobody reads never ends, so only this tells that a slow body is awaited.
  for (const name of ["json", "text"]) {
    intercept(Response.prototype, name, (read) => {
      const body = read();
      bodiesBeingRead++;
      return apply(afterwards, body, [() => bodiesBeingRead--]);
    });
  }
  intercept(IntersectionObserver.prototype, "observe", (observe, args) => {
    observe();
    watched[watchedCount++] = new Ref(args[0]);
  });
  let observesSizes = false;
  intercept(ResizeObserver.prototype, "observe", (observe) => {
    observesSizes = true;
    return observe();
  });

  addEventListener("pageglass:resized", () => {
    answeringResize = true;
    armedForResize = Object.create(null);
  });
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
  for (const type of ["focus", "blur"]) addEventListener(type, () => (answeringFocus = true), true);
  addEventListener("pageglass:timers", (event) => {
    let isAnyDue = awaitsFrame;
    answeringInput = answeringFocus = awaitsFrame = false;
    for (const id in dueAt) {
      isAnyDue = true;
      // One more wait after it is due gives the callback its turn.
      if (dueAt[id] < now()) delete dueAt[id];
    }
    if (isAnyDue) apply(preventDefault, event, []);
    else answeringResize = false;
  });
  /** @type {(question: string, holds: () => boolean) => void} */
  const answer = (question, holds) =>
    addEventListener(`pageglass:${question}`, (event) => holds() && apply(preventDefault, event, []));
  answer("ticking", isTicking);
  answer("rush", () => {
    if (rushedMs >= HORIZON_MS) return false;
    setDateForward();
    rushedMs += RUSH_MS;
    return true;
  });
  answer("observes", () => observesSizes || hasWorker || watchedCount > 0);
  answer("reading", () => bodiesBeingRead > 0);
  answer(
    "working",
    () => hasWorker || now() - askedForFrameAt < FRAME_LOOP_MS || nextScheduled(mayBringContent) !== undefined,
  );
  answer("later", () => nextScheduled(({ delay, repeating }) => delay > HORIZON_MS && !repeating) !== undefined);
  // The last one made a request, which is slow to repeat.
  addEventListener("pageglass:polled", () => (hurriedRuns[lastHurried] += MOST_HURRIED_RUNS / MOST_HURRIED_POLLS));
  answer("hurry", () => {
    const id = nextScheduled(mayBringContent);
    if (id === undefined) return false;
    const timer = scheduled[id];
    const jump = timer.due - now() - skippedMs;
    if (jump > 0) setDateForward();
    if (jump > 0) skippedMs += jump;
    lastHurried = timer.key;
    hurriedRuns[lastHurried] = (hurriedRuns[lastHurried] ?? 0) + 1;
    timer.due += timer.delay;
    if (!timer.repeating) {
      disarm(id);
      delete scheduled[id];
    }
    delete dueAt[id];
    // In a task of its own, so that what it throws is reported as ever.
    const callback = timer.callback.deref();
    if (callback) apply(armTimeout, window, apply(concat, [callback, 0], [timer.rest]));
    return true;
  });
  addEventListener("pageglass:observers", () => {
    for (const index in watched) {
      const element = watched[index].deref();
      if (element) apply(dispatchEvent, element, [new PlainEvent("pageglass:watched", { composed: true })]);
    }
  });
})();
