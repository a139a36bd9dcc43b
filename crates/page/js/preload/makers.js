// Runs in the page's own world, the only one that sees what a framework leaves on an element in development.
// It tells what made the element, what made that, and so on. `Maker` in src/makers.rs says what each key means.
(() => {
  const MOST_MAKERS = 100;
  const MOST_PROPS = 40;
  const MOST_LETTERS = 1000;
  const MOST_CHILDREN = 5000;
  const MEMO_FIBER = 14;
  const [ASTRO_FILE, ASTRO_PLACE] = ["data-astro-source-file", "data-astro-source-loc"];

  // The page may replace any of these later.
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { keys, getOwnPropertyDescriptor } = Object;
  const { dispatchEvent } = EventTarget.prototype;
  const { closest, getAttribute, getAttributeNames } = Element.prototype;
  const Told = CustomEvent;

  /** @typedef {(element: any) => Iterable<object> | undefined} Stack It gives nothing for what is not its own. */

  /** Stands for makers that there may be, and that nothing tells of. */
  const UNKNOWN = {};
  /** @type {(value: unknown) => string | undefined} */
  const textOf = (value) => (typeof value === "string" && value.length < MOST_LETTERS ? value : undefined);
  /** @type {(props: any) => unknown[]} No getter is called, and what a visitor typed is left out. */
  const propsOf = (props) =>
    keys(props ?? {})
      .slice(0, MOST_PROPS)
      .map((key) => [key, key === "value" ? null : textOf(getOwnPropertyDescriptor(props, key)?.value)]);
  /** @type {(element: Element) => object} */
  const asInDocument = (element) => ({
    name: element.localName,
    is_element: true,
    props: apply(getAttributeNames, element, []).map((/** @type {string} */ name) => [
      name,
      name === "value" ? null : textOf(apply(getAttribute, element, [name])),
    ]),
  });
  /** @type {(element: any, start: string) => any} */
  const expando = (element, start) => element[keys(element).find((key) => key.startsWith(start)) ?? start];

  /** @type {(type: any) => any} What `memo` and `forwardRef` wrap. */
  const unwrapped = (type) => type?.type?.render ?? type?.type ?? type?.render ?? type;
  /** @type {(fiber: any) => string | undefined} A server component has a name, and no type. */
  const nameOf = (fiber) =>
    textOf(fiber?.type) ?? textOf(unwrapped(fiber?.type)?.name || fiber?.type?.displayName || fiber?.name);
  /** @type {(children: unknown) => any[]} */
  const elementsIn = (children) =>
    [children]
      .flat(2)
      .slice(0, MOST_CHILDREN)
      .filter((/** @type {any} */ child) => child?._store);

  /** @type {(fiber: any) => object} */
  function reactMaker(fiber) {
    const [props, owner] = [fiber.memoizedProps ?? fiber.props, fiber._debugOwner ?? fiber.owner];
    // A fiber keeps its first stack when another tag of its type takes it over. Its element has the present one.
    const parents = fiber.alternate ? [fiber.return, fiber.return?.alternate] : [];
    const siblings = parents.flatMap((one) => elementsIn(one?.memoizedProps?.children ?? one?.memoizedProps));
    const element = siblings.find((one) => one.props === props);
    const is_reused = Boolean(fiber.alternate && fiber._debugStack && !element);
    const [render, written] = [unwrapped(owner?.type), fiber._debugSource];
    const code = typeof render === "function" ? `${render}` : "";
    return {
      stack: "react",
      name: nameOf(fiber),
      is_element: typeof fiber.type === "string",
      owner: nameOf(owner),
      has_code: code !== "",
      file: written?.fileName ?? /fileName: "([^"]+)"/.exec(code)?.[1].replaceAll("\\\\", "/"),
      place: written && [written.lineNumber, written.columnNumber ?? 0],
      places: [...code.matchAll(/lineNumber: (\d+),\s*columnNumber: (\d+)/g)].map((one) => one.slice(1).map(Number)),
      trace: (element?._debugStack ?? fiber._debugStack ?? fiber.debugStack)?.stack,
      is_reused,
      child_trace: is_reused ? elementsIn(props?.children)[0]?._debugStack?.stack : undefined,
      props: propsOf(props),
      text: textOf(getOwnPropertyDescriptor(props ?? {}, "children")?.value),
    };
  }

  /** @type {Stack} */
  function* react(element) {
    let fiber = expando(element, "__reactFiber$");
    if (!fiber || !("_debugOwner" in fiber)) return;
    if (fiber.alternate?.memoizedProps === expando(element, "__reactProps$")) fiber = fiber.alternate;
    for (; fiber; fiber = fiber._debugOwner ?? fiber.owner) {
      if (fiber.return?.tag === MEMO_FIBER) fiber = fiber.return;
      yield reactMaker(fiber);
    }
  }

  /** @type {Stack} */
  function* svelte(element) {
    const meta = element.__svelte_meta;
    if (!meta?.loc) return;
    const { file, line, column } = meta.loc;
    // Svelte 4, which also gives an offset, counts lines from 0.
    yield { ...asInDocument(element), stack: "svelte", file, place: [line + Number("char" in meta.loc), column + 1] };
    if (!("parent" in meta)) yield UNKNOWN;
    for (let use = meta.parent; use; use = use.parent) {
      if (use.type !== "component") continue;
      yield { stack: "svelte", name: use.componentTag, file: use.file, place: [use.line, use.column + 1] };
    }
  }

  /** @type {(element: any) => any} Vue compiles a long run of fixed markup to one string, with one vnode. */
  function fixedRunAround(element) {
    let top = element;
    while (top.parentElement && !top.parentElement.__vnode) top = top.parentElement;
    const around = top.parentElement?.__vnode;
    if (!around || around.staticCount) return around;
    const { children } = around;
    /** @type {(one: Node, other: Node) => boolean} */
    const isInOrder = (one, other) => !(one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_PRECEDING);
    const isIts = (/** @type {any} */ run) =>
      run?.staticCount && run.el && run.anchor && isInOrder(run.el, top) && isInOrder(top, run.anchor);
    return Array.isArray(children) ? children.find(isIts) : undefined;
  }

  /** @type {Stack} A vnode's `ctx` is the instance whose template has it, in a slot too. */
  function* vue(element) {
    for (let vnode = element.__vnode ?? fixedRunAround(element); vnode?.ctx; vnode = vnode.ctx.vnode) {
      const { type, props, children, ctx } = vnode;
      const name = textOf(type) ?? textOf(type.name ?? type.__name ?? /([^/\\]+)\.vue$/.exec(type.__file)?.[1]);
      const own = { name, is_element: typeof type === "string", props: propsOf(props), text: textOf(children) };
      yield { ...(vnode.staticCount ? asInDocument(element) : own), stack: "vue", file: ctx.type.__file };
    }
  }

  /** @type {WeakMap<Node, Record<string, string | null>>} Astro's toolbar takes its attributes away. */
  const takenAway = new WeakMap();
  const watchAstro = () => {
    if (document.readyState !== "interactive" || !document.querySelector(`[${ASTRO_FILE}]`)) return;
    new MutationObserver((changes) => {
      for (const { target, attributeName, oldValue } of changes)
        takenAway.set(target, { ...takenAway.get(target), [`${attributeName}`]: oldValue });
    }).observe(document, { subtree: true, attributeOldValue: true, attributeFilter: [ASTRO_FILE, ASTRO_PLACE] });
  };
  // A sandbox would log the call as a script that it refused.
  if (!matchMedia("(scripting: none)").matches) document.addEventListener("readystatechange", watchAstro);

  /** @type {Stack} */
  function* astro(element) {
    const [file, place] = [ASTRO_FILE, ASTRO_PLACE].map(
      (name) => apply(getAttribute, element, [name]) ?? takenAway.get(element)?.[name],
    );
    if (!file || !place) return;
    const is_empty = !element.hasChildNodes();
    yield { ...asInDocument(element), stack: "astro", file, place: place.split(":").map(Number), is_empty };
    yield UNKNOWN;
  }

  /** @type {Stack} */
  function* angular(first) {
    const { ng } = /** @type {any} */ (window);
    let [element, owner] = [first, ng?.getOwningComponent?.(first)];
    for (; owner; owner = ng.getOwningComponent(element)) {
      const { filePath, className } = owner.constructor.ɵcmp?.debugInfo ?? {};
      yield { ...asInDocument(element), stack: "angular", file: filePath, owner: className };
      element = ng.getHostElement(owner);
    }
  }

  /** @type {Stack} And any other custom element. */
  function* lit(element) {
    const { host } = element.getRootNode();
    if (!(host instanceof Element) || !host.localName.includes("-")) return;
    yield { ...asInDocument(element), stack: "lit", owner: host.localName };
    yield* makersOf(host);
  }

  /** @type {(element: Element) => object[]} */
  function makersOf(element) {
    const makers = [];
    for (const stack of [react, svelte, vue, astro, angular, lit]) {
      for (const maker of stack(element) ?? []) if (makers.push(maker) === MOST_MAKERS) break;
      if (makers.length === 0) continue;
      const goesOn = makers.length === MOST_MAKERS || apply(closest, element, ["astro-island"]);
      return goesOn ? [...makers, UNKNOWN] : makers;
    }
    return [];
  }

  addEventListener(
    "pageglass:makers",
    (event) => {
      try {
        const detail = stringify(makersOf(/** @type {Element} */ (event.composedPath()[0])));
        apply(dispatchEvent, window, [new Told("pageglass:told", { detail })]);
      } catch {
        // These are a framework's insides, which any version may change. A search is still made.
      }
    },
    true,
  );
})();
