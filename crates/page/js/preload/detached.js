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
  // Scripts make these to load, measure or draw something, and never mean to show them.
  const isTool = (/** @type {Element} */ root) => /^(img|canvas|audio|video|script|style|link)$/.test(root.localName);
  const kept = [...roots].filter((root) => !isTool(root));
  const nameOf = (/** @type {Element} */ root) =>
    [root.localName, ...[...root.classList].slice(0, 2)].join(".").slice(0, 60).toWellFormed();
  const sizeOf = (/** @type {Element} */ root) => 1 + root.querySelectorAll("*").length;
  const tally = (/** @type {Element[]} */ trees, weigh = sizeOf) => {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const root of trees) counts.set(nameOf(root), (counts.get(nameOf(root)) ?? 0) + weigh(root));
    return counts;
  };
  const MAX_SIZE_OF_A_MODEL = 12;
  const alike = tally(kept, () => 1);
  const isIcon = (/** @type {Element} */ root) =>
    root instanceof SVGElement ||
    (root.childNodes.length === 1 && root.firstChild instanceof SVGElement && !root.hasAttributes());
  // A cache has one small model of each kind. A leak has many of one kind, or a whole view.
  const isCached = (/** @type {Element} */ root) =>
    isIcon(root) || (alike.get(nameOf(root)) === 1 && sizeOf(root) <= MAX_SIZE_OF_A_MODEL);
  const sorted = [...tally(kept.filter((root) => !isCached(root)))].sort((one, other) => other[1] - one[1]);
  return {
    nodes: sorted.reduce((sum, [, count]) => sum + count, 0),
    roots: sorted.slice(0, 5),
    cached: [...tally(kept.filter(isCached))],
    has_pager: document.querySelector("[class*=pagina i],[class*=pager i]") !== null,
  };
};
