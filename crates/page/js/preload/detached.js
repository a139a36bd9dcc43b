// Called in the page's own world, on every element that its scripts can still reach.
(/** @type {Element[]} */ elements) => {
  /** @type {Set<Element>} */
  const roots = new Set();
  for (const element of elements) {
    try {
      // A template's content has a document of its own.
      if (element.isConnected || element.ownerDocument !== document) continue;
      let root = element;
      while (root.parentElement) root = root.parentElement;
      if (!(root.parentNode instanceof ShadowRoot) && root.localName !== "template") roots.add(root);
    } catch {
      // A prototype is listed with the elements, and is none.
    }
  }
  /** @type {Map<string, number>} */
  const counts = new Map();
  // Scripts make these to load, measure or draw something, and never mean to show them.
  const isTool = (/** @type {Element} */ root) => /^(img|canvas|audio|video|script|style|link)$/.test(root.localName);
  for (const root of [...roots].filter((root) => !isTool(root))) {
    const name = [root.localName, ...[...root.classList].slice(0, 2)].join(".").slice(0, 60).toWellFormed();
    counts.set(name, (counts.get(name) ?? 0) + 1 + root.querySelectorAll("*").length);
  }
  const sorted = [...counts].sort((one, other) => other[1] - one[1]);
  return {
    nodes: sorted.reduce((sum, [, count]) => sum + count, 0),
    roots: sorted.slice(0, 5),
    has_pager: document.querySelector("[class*=pagina i],[class*=pager i]") !== null,
  };
};
