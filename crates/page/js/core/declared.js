// Values as the cascade gave them. A computed style has only pixels, where these keep `auto` and percentages.

import { adoptSheet } from "./sheet.js";

/** Any element can be asked for the style of this part, which is never laid out, and so stays as it is inherited. */
const UNUSED_PART = "::file-selector-button";

/** @type {(element: Element, properties: string[]) => string[]} */
export function declaredValues(element, properties) {
  const typed = element.computedStyleMap?.();
  if (typed) return properties.map((property) => typed.get(property)?.toString() ?? "");
  const inherited = properties.map((property) => `${property}:inherit!important`).join(";");
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const undo = adoptSheet(`${CSS.escape(element.localName)}:not([type=file])${UNUSED_PART}{${inherited}}`, [root]);
  const style = getComputedStyle(element, UNUSED_PART);
  const values = properties.map((property) => style.getPropertyValue(property));
  undo();
  return values;
}
