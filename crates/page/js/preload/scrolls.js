// Runs in the page's own world. A layout can move a scroller, and the page hears of that only in a frame.
// Older libraries sense a box's size in this way.
(() => {
  const MOST_SCROLLERS = 200;
  const { apply } = Reflect;
  const { preventDefault } = Event.prototype;
  const Ref = WeakRef;
  /** @type {Record<number, { scroller: WeakRef<Element>, offset: string }>} As of each one's last event. */
  const known = Object.create(null);
  let count = 0;

  /** @type {(scroller: Element) => string} */
  const offsetOf = (scroller) => `${scroller.scrollLeft} ${scroller.scrollTop}`;
  /** @param {Event} event */
  function note({ target }) {
    const scroller = target === document ? document.scrollingElement : /** @type {Element} */ (target);
    if (!scroller) return;
    let at = 0;
    while (at < count && known[at].scroller.deref() !== scroller) at++;
    if (at === count && count < MOST_SCROLLERS) count++;
    known[at] = { scroller: new Ref(scroller), offset: offsetOf(scroller) };
  }
  addEventListener("scroll", note, true);
  addEventListener("pageglass:observes", (event) => {
    let isDue = count === MOST_SCROLLERS;
    for (let at = 0; at < count && !isDue; at++) {
      const scroller = known[at].scroller.deref();
      isDue = scroller !== undefined && offsetOf(scroller) !== known[at].offset;
    }
    if (isDue) apply(preventDefault, event, []);
  });
})();
