// Runs in the page's own world. It tells when a script reads the width, and lets the page hear once of each real size.
(() => {
  /** A listener keeps a query alive, and some pages make one with every frame. */
  const MOST_GUARDED_QUERIES = 500;

  // The page may replace any of these later.
  const { apply } = Reflect;
  const { dispatchEvent } = EventTarget.prototype;
  const { preventDefault } = Event.prototype;
  const [PlainEvent, Told] = [Event, CustomEvent];
  const { stringify } = JSON;
  const { defineProperty, getOwnPropertyDescriptor, keys, setPrototypeOf } = Object;
  const { includes } = String.prototype;
  const viewport = visualViewport;
  const soon = queueMicrotask.bind(window);
  /** @type {(news: string) => unknown} */
  const tell = (news) => apply(dispatchEvent, window, [new PlainEvent(`pageglass:${news}`)]);

  // What a script does next may hold only at this width.
  let hasToldOfWidth = false;
  function noteWidthRead() {
    if (hasToldOfWidth) return;
    hasToldOfWidth = true;
    tell("width");
    soon(() => (hasToldOfWidth = false));
  }
  /** @type {(owner: object, name: string, isOfWindow: (self: any) => boolean) => void} */
  const watchWidth = (owner, name, isOfWindow) => {
    const get = getOwnPropertyDescriptor(owner, name)?.get;
    if (!get) return;
    /** @type {(original: () => unknown, self: unknown) => unknown} */
    const read = (original, self) => {
      const width = apply(original, self, []);
      if (isOfWindow(self)) noteWidthRead();
      return width;
    };
    defineProperty(owner, name, { get: new Proxy(get, { apply: read }) });
  };
  const ownWidth = getOwnPropertyDescriptor(window, "innerWidth")?.get;
  const windowWidth = () => (ownWidth ? apply(ownWidth, window, []) : innerWidth);
  watchWidth(window, "innerWidth", () => true);
  watchWidth(Element.prototype, "clientWidth", (self) => self === document.documentElement || self === document.body);

  // For a screenshot beyond the viewport, Chromium makes it 1 px for a moment. The page must not answer that.
  const isShrunk = () => windowWidth() === 1 && innerHeight === 1;
  let [wasShrunk, guardedQueries] = [false, 0];
  /** @type {Record<string, true>} A script's breakpoints are swept as a sheet's are. */
  const askedQueries = Object.create(null);
  /** @type {Record<number, () => boolean>} For each query, whether its listeners are due. */
  const untoldChanges = Object.create(null);
  /** @type {(query: MediaQueryList) => MediaQueryList} */
  const guarded = (query) => {
    let told = query.matches;
    if (apply(includes, query.media, ["width"])) noteWidthRead();
    /** @type {(event: MediaQueryListEvent) => void} */
    const guard = (event) => {
      if (event.isTrusted && (isShrunk() || event.matches === told)) event.stopImmediatePropagation();
      else told = event.matches;
    };
    if (guardedQueries++ < MOST_GUARDED_QUERIES) {
      query.addEventListener("change", guard);
      askedQueries[query.media] = true;
      untoldChanges[guardedQueries] = () => query.matches !== told;
    }
    return query;
  };
  window.matchMedia = new Proxy(matchMedia, { apply: (match, self, args) => guarded(apply(match, self, args)) });
  addEventListener("pageglass:observes", (event) => {
    let isDue = guardedQueries > MOST_GUARDED_QUERIES;
    for (const index in untoldChanges) isDue ||= untoldChanges[index]();
    if (isDue) apply(preventDefault, event, []);
  });
  addEventListener("pageglass:queries", () => {
    // The page may have given arrays a `toJSON`.
    const detail = stringify(setPrototypeOf(keys(askedQueries), null));
    apply(dispatchEvent, window, [new Told("pageglass:told", { detail })]);
  });
  addEventListener("pageglass:shrunk", (event) => {
    if (wasShrunk) apply(preventDefault, event, []);
    wasShrunk = false;
  });

  let size = `${windowWidth()} ${innerHeight}`;
  /** @returns {boolean} Whether the size is news to the page. */
  function noteSize() {
    const was = size;
    if (isShrunk()) wasShrunk = true;
    else size = `${windowWidth()} ${innerHeight}`;
    if (size === was) return false;
    tell("resized");
    return true;
  }
  addEventListener(
    "resize",
    // The window's listeners run in the order in which they were added, and only this one is before the page's.
    (event) => event.isTrusted && event.target === window && !noteSize() && event.stopImmediatePropagation(),
    true,
  );
  addEventListener("pageglass:resize", () => {
    if (!noteSize()) return;
    apply(dispatchEvent, window, [new PlainEvent("resize")]);
    if (viewport) apply(dispatchEvent, viewport, [new PlainEvent("resize")]);
  });
})();
