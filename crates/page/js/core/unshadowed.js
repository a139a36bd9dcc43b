// A form's field named "matches" hides that method of the form, in every world. These call the prototype's instead.
// `unshadowed.grit` refuses the plain calls. Where there is no element, nothing matches and nothing is contained.

/** @type {(element: Element | null | undefined, selector: string) => boolean} */
export const matches = (element, selector) => !!element && Element.prototype.matches.call(element, selector);

/**
 * @template {string} Selector
 * @param {Element | null | undefined} element
 * @param {Selector} selector
 */
export function closest(element, selector) {
  /** @typedef {HTMLElementTagNameMap & Omit<SVGElementTagNameMap, keyof HTMLElementTagNameMap>} Tags */
  const found = element ? Element.prototype.closest.call(element, selector) : null;
  return /** @type {(Selector extends keyof Tags ? Tags[Selector] : Element) | null} */ (found);
}

/** @type {(outer: Node | null | undefined, inner: Node | null) => boolean} */
export const contains = (outer, inner) => !!outer && Node.prototype.contains.call(outer, inner);

/** @type {(element: Element, ...given: Parameters<Element["animate"]>) => Animation} */
export const animate = (element, ...given) => Element.prototype.animate.apply(element, given);
