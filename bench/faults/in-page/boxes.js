// Runs in the site.

/**
 * @typedef {object} Box
 * @property {string} name
 * @property {number} x
 * @property {number} width
 * @property {number[]} tops From the top and from the bottom of the box before it, or from its parent's top.
 * @property {number[]} heights Its own and, if it holds boxes, the room below the lowest of them.
 * @property {number} fontSize Of its own text, or 0.
 * @property {boolean} isNear It matches the selector, or is inside or beside something that does.
 */

/**
 * One entry an element, and null where it has no box of its own or is parked off the screen.
 * @param {string} selector
 * @returns {(Box | null)[]}
 */
export function measureBoxes(selector) {
  /** @type {(element: Element) => DOMRect | null} */
  const rectOf = (element) => {
    const rect = element.getBoundingClientRect();
    const isParked = rect.right <= 0 || rect.bottom <= 0 || rect.left >= innerWidth;
    // Where words in running text land is an accident of wrapping.
    const isWords = getComputedStyle(element).display === "inline" && !element.matches("img,svg,video,iframe,canvas");
    return isParked || isWords || !element.checkVisibility({ visibilityProperty: true }) ? null : rect;
  };
  const elements = [...document.body.querySelectorAll(":not(svg *)")];
  const rects = new Map([document.body, ...elements].map((element) => [element, rectOf(element)]));
  /** @type {(element: Element, step: "parentElement" | "previousElementSibling") => DOMRect | undefined} */
  const nearest = (element, step) => {
    const next = element[step];
    return next ? (rects.get(next) ?? nearest(next, step)) : undefined;
  };
  const parents = new Set([...document.querySelectorAll(selector)].map((element) => element.parentElement));
  return elements.map((element) => {
    const rect = rects.get(element);
    if (!rect) return null;
    const before = nearest(element, "previousElementSibling");
    const origins = before ? [before.top, before.bottom] : Array(2).fill(nearest(element, "parentElement")?.top ?? 0);
    const bottoms = [...element.querySelectorAll("*")].flatMap((inner) => rects.get(inner)?.bottom ?? []);
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    return {
      name: [element.localName, ...element.classList].slice(0, 2).join("."),
      x: Math.round(rect.x),
      width: Math.round(rect.width),
      tops: origins.map((origin) => Math.round(rect.top - origin)),
      heights: [rect.height, ...(bottoms.length > 0 ? [rect.bottom - Math.max(...bottoms)] : [])].map(Math.round),
      fontSize: hasText ? Number.parseFloat(getComputedStyle(element).fontSize) : 0,
      isNear: parents.has(element.parentElement) || element.closest(selector) !== null,
    };
  });
}
