// Runs in the page's own world, the only one that is given a closed shadow root. No object can be passed to ours but
// a node, so ours sends one as an event's related target, and finds it again inside the root.
(() => {
  // The page may replace any of these later.
  const { apply } = Reflect;
  const { appendChild } = Node.prototype;
  const Ref = WeakRef;

  /** @type {WeakRef<ShadowRoot>[]} */
  const untold = [];

  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host, args) {
      const root = apply(attach, host, args);
      if (root.mode === "closed") untold[untold.length] = new Ref(root);
      return root;
    },
  });

  addEventListener("pageglass:closed", (event) => {
    while (untold.length > 0) {
      const root = untold[untold.length - 1].deref();
      untold.length--;
      if (root) return void apply(appendChild, root, [/** @type {FocusEvent} */ (event).relatedTarget]);
    }
  });
})();
