// In the page's own world. Tells what WebKit's inspector has no event for, as console messages that the page cannot see.
(() => {
  // The page may replace any of these later.
  const { apply } = Reflect;
  const debug = console.debug.bind(console);
  /** @type {(...parts: unknown[]) => void} */
  const signal = (...parts) => debug("pageglass:signal", ...parts);

  /** @type {(owner: any, name: string, around: (call: () => any, args: any[]) => unknown) => void} */
  const watch = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], {
      apply: (original, self, args) => around(() => apply(original, self, args), args),
    });
  };

  for (const kind of ["alert", "confirm", "prompt"]) {
    watch(window, kind, (show, args) => {
      signal("dialog", kind, args[0] === undefined ? "" : `${args[0]}`.slice(0, 400));
      try {
        return show();
      } finally {
        signal("dialog_closed");
      }
    });
  }

  /** @type {(how: string) => void} */
  const tellMove = (how) => signal(window === top ? "moved" : "frame_moved", how, location.href, history.length);
  for (const how of ["push", "replace"]) {
    watch(History.prototype, `${how}State`, (move) => {
      move();
      tellMove(how);
    });
  }
  addEventListener("popstate", (event) => event.isTrusted && tellMove("pop"), true);
  if (window === top) signal("arrived", performance.navigation.type, history.length);
  if (window === top) addEventListener("resize", (event) => event.isTrusted && signal("resized"), true);

  /** @type {(name: string) => boolean} */
  const isNewWindow = (name) =>
    !/^(|_self|_top|_parent)$/i.test(name) && name !== window.name && document.getElementsByName(name).length === 0;
  watch(window, "open", (open, args) => {
    const opened = open();
    if (isNewWindow(`${args[1] || "_blank"}`) && (opened || /noopener|noreferrer/.test(`${args[2]}`))) signal("popup");
    return opened;
  });
  const later = setTimeout.bind(window);
  /** @type {(event: Event) => void} */
  const foreseePopup = (event) => {
    const kind = event.type === "submit" ? HTMLFormElement : HTMLAnchorElement;
    const opener = /** @type {Element | undefined} */ (event.composedPath().find((node) => node instanceof kind));
    const target = opener?.getAttribute("target") ?? document.querySelector("base")?.target ?? "";
    // Only once the page's own listeners have run is it known whether they cancelled it.
    if (opener && isNewWindow(target)) later(() => event.defaultPrevented || signal("popup"));
  };
  for (const type of ["click", "submit"]) {
    addEventListener(
      type,
      (event) => {
        try {
          foreseePopup(event);
        } catch {
          // A page that has broken these built-ins must not be blamed for our error.
        }
      },
      true,
    );
  }

  /** @type {WeakMap<object, string>} */
  const rejections = new WeakMap();
  const [remember, recall] = [rejections.set.bind(rejections), rejections.get.bind(rejections)];
  const documentName = `${Math.random()}`;
  let rejectionCount = 0;
  addEventListener("unhandledrejection", ({ promise, reason }) => {
    if (!promise) return;
    remember(promise, `${documentName} ${rejectionCount++}`);
    signal("rejected", recall(promise), reason, typeof reason?.stack === "string" ? reason.stack : "");
  });
  addEventListener("rejectionhandled", ({ promise }) => signal("handled", recall(promise)));
})();
