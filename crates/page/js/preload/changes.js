// Notes what changed and when, from the document's first moment, to name the cause of a layout shift.
(() => {
  const MOST_CHANGES = 2000;
  /** @type {{ element: WeakRef<Element>, time: number }[]} */
  const changes = [];
  globalThis.pageglassChanges = changes;
  const observer = new MutationObserver((records) => {
    // Nothing can shift before the first paint, when the parser makes most of these records.
    if (performance.getEntriesByType("paint").length === 0) return;
    const time = performance.now();
    for (const { type, target, addedNodes } of records.slice(0, 100)) {
      for (const node of type === "childList" ? addedNodes : [target]) {
        const element = node instanceof Element ? node : node.parentElement;
        if (element) changes.push({ element: new WeakRef(element), time });
      }
    }
    if (changes.length > MOST_CHANGES) observer.disconnect();
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
})();
