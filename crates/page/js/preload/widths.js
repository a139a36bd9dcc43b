// Notes the attributes that a script changes in the same task as it asks for the window's width. `viewport.js` tells when.
(() => {
  const MOST_RECORDS = 500;
  /** @type {MutationRecord[]} */
  const noted = [];
  globalThis.pageglassWidthChanges = noted;
  /** @type {(records: MutationRecord[]) => void} */
  const note = (records) => void noted.push(...records.slice(0, MOST_RECORDS - noted.length));
  const observer = new MutationObserver(note);
  addEventListener("pageglass:width", () => {
    if (globalThis.pageglassWidthChanges !== noted || window !== window.top) return;
    observer.observe(document, { subtree: true, attributeOldValue: true });
    queueMicrotask(() => {
      note(observer.takeRecords());
      observer.disconnect();
    });
  });
})();
