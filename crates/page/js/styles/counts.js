// Counts of what the style sheets hold, for Argus's summary rows.

import { readSheets } from "./sheets.js";

const CONTROL = /(^|[\s,>+~(])(a|button|input|select|textarea)(?![\w-])|\[role=["']?button/;

/** @type {(style: CSSStyleDeclaration) => boolean} */
const moves = (style) =>
  [style.animationName || style.animation, style.transitionProperty || style.transition].some(
    (value) => value !== "" && value !== "none",
  );

export function styleCounts() {
  const { rules } = readSheets();
  const ofRoot = rules.filter(({ selector }) => /(^|, )(:root|html)(,|$)/.test(selector));
  const moving = rules.filter(({ style }) => moves(style));
  return {
    root_variables: new Set(ofRoot.flatMap(({ style }) => [...style].filter((name) => name.startsWith("--")))).size,
    moving_rules: moving.length,
    moving_control_rules: moving.filter(({ selector }) => CONTROL.test(selector)).length,
    asks_for_reduced_motion: rules.some(({ conditions }) => conditions.join().includes("prefers-reduced-motion")),
  };
}
