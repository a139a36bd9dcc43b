// Forced colours show in the computed `color`, but not in the fill that follows it.

const forcedColors = matchMedia("(forced-colors: active)");

/** @type {(style: CSSStyleDeclaration) => string} What letters are filled with. */
export const textFillOf = (style) =>
  forcedColors.matches && style.getPropertyValue("forced-color-adjust") !== "none"
    ? style.color
    : style.getPropertyValue("-webkit-text-fill-color");
