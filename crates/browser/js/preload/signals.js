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

  /** @type {WeakMap<object, string>} */
  const rejections = new WeakMap();
  const [remember, recall] = [rejections.set.bind(rejections), rejections.get.bind(rejections)];
  const documentName = `${Math.random()}`;
  let rejectionCount = 0;
  addEventListener("unhandledrejection", ({ isTrusted, promise, reason }) => {
    if (!isTrusted) return;
    remember(promise, `${documentName} ${rejectionCount++}`);
    signal("rejected", recall(promise), reason, typeof reason?.stack === "string" ? reason.stack : "");
  });
  addEventListener("rejectionhandled", ({ isTrusted, promise }) => isTrusted && signal("handled", recall(promise)));
})();
