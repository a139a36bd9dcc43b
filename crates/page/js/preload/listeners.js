// Runs in the page's own world, where alone it can be seen what answers a click. It answers through DOM events.
(() => {
  const CONFIRMS = /\bconfirm\w*\s*\(/i;
  const QUOTED = /(["'`])((?:(?!\1).){2,100})\1/g;

  const { apply } = Reflect;
  const { preventDefault } = Event.prototype;
  const sourceOf = Function.prototype.toString;
  /** @type {WeakMap<object, string[]>} Sources and not functions, which would keep what a page lets go of. */
  const added = new WeakMap();

  Object.defineProperty(Node.prototype, "addEventListener", {
    configurable: true,
    writable: true,
    /** @type {(this: Node, ...args: any[]) => void} */
    value: function addEventListener(...args) {
      if (args[0] === "click" && args[1] && this) {
        const source = typeof args[1] === "function" ? apply(sourceOf, args[1], []) : "";
        const known = added.get(this) ?? [];
        if (known.length < 50) added.set(this, [...known, source]);
      }
      // Looked up each time, since a framework may wrap it later.
      return apply(EventTarget.prototype.addEventListener, this, args);
    },
  });

  /** @type {(node: any) => string[]} */
  function handlersOf(node) {
    const props = Object.keys(node).find((key) => key.startsWith("__reactProps"));
    const set = [node.onclick, props && node[props]?.onClick].filter((handler) => typeof handler === "function");
    return [...(added.get(node) ?? []), ...set.map((handler) => apply(sourceOf, handler, []))];
  }

  /** @type {(element: Element, selector: string) => boolean} */
  function isSelected(element, selector) {
    try {
      return /[.#[]/.test(selector) ? element.closest(selector) !== null : element.classList.contains(selector);
    } catch {
      return false;
    }
  }

  /** @type {(question: string, holds: (path: EventTarget[]) => boolean) => void} */
  const answer = (question, holds) =>
    addEventListener(
      `pageglass:${question}`,
      (event) => holds(event.composedPath()) && apply(preventDefault, event, []),
      true,
    );

  answer("listens", (path) => path.some((node) => handlersOf(node).length > 0));
  answer("confirms", ([link, ...above]) => {
    if (!(link instanceof Element)) return false;
    // A handler further up names the links that it is for.
    const namesLink = (/** @type {string} */ source) =>
      [...source.matchAll(QUOTED)].some(([, , selector]) => isSelected(link, selector));
    return (
      handlersOf(link).some((source) => CONFIRMS.test(source)) ||
      above.some((node) => (added.get(node) ?? []).some((source) => CONFIRMS.test(source) && namesLink(source)))
    );
  });
})();
