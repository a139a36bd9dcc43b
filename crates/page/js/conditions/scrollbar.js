// A classic scrollbar takes its room from the page, but not from `vw`. Ours take none, so the root makes that room.

import { isRightToLeft, pageScroller } from "../core/clip.js";
import { declaredValues } from "../core/declared.js";
import { forgetPass, perScene } from "../core/memo.js";
import { boxOf, scene } from "../core/scene.js";
import { hides, px } from "../core/style.js";
import { animate } from "../core/unshadowed.js";
import { elementsUnder, indexedRules } from "../styles/matching.js";

/** @import { Box } from "../core/box.js" */
/** @import { SheetRule } from "../styles/sheets.js" */

/** Narrower windows are mostly those of phones and tablets, whose scrollbars lie over the page. */
const DESKTOP_PX = 1024;
const SCROLLBAR_PX = { auto: 15, thin: 10, none: 0 };
/** A large share of the window. A small one is a gap or a font's size. */
const LARGE_VW = /(?<![\d.])([2-9]\d|1\d\d)(\.\d+)?[dsl]?vw/;
const HORIZONTAL =
  /(?:^|[;\s])(?:(?:min-)?(?:width|inline-size)|flex(?:-basis)?|grid(?:-template|-auto)?(?:-columns)?|margin(?:-left|-right|-inline[\w-]*)?|inset[\w-]*|left|right)\s*:[^;]*/g;

/** @type {(css: string, tokens: string[]) => boolean} */
const sizesByWindow = (css, tokens) =>
  (css.match(HORIZONTAL) ?? []).some((one) => LARGE_VW.test(one) || tokens.some((token) => one.includes(token)));

/** @type {(rules: SheetRule[]) => { rules: SheetRule[], tokens: string[] }} */
const windowSized = perScene((all) => {
  const texts = all.map(({ style }) => style.cssText);
  const tokens = texts
    .filter((text) => text.includes("vw"))
    .flatMap((text) => [...text.matchAll(/(--[\w-]+):([^;]*)/g)])
    .flatMap(([, name, value]) => (LARGE_VW.test(value) ? `var(${name}` : []));
  const mayHave = (/** @type {string} */ text) => text.includes("vw") || (tokens.length > 0 && text.includes("var("));
  return { rules: all.filter((_, at) => mayHave(texts[at]) && sizesByWindow(texts[at], tokens)), tokens };
});

/** How much room the page's scrollbar would take and `vw` not know of. */
function scrollbarWidth() {
  const [{ pageOverflow }, scroller, root] = [scene(), pageScroller(), document.documentElement];
  const scrollsDown = scroller.scrollHeight > scroller.clientHeight || pageOverflow.y === "scroll";
  if (innerWidth < DESKTOP_PX || window !== window.top || !scrollsDown) return 0;
  // A touch screen's scrollbars take no room.
  if (matchMedia("(pointer: coarse)").matches) return 0;
  const style = getComputedStyle(root);
  // Where the root always has the room, vw leaves it out.
  const isKnown = style.overflowY === "scroll" || style.scrollbarGutter?.startsWith("stable");
  if (isKnown || hides(pageOverflow.x) || hides(pageOverflow.y) || scroller.clientWidth < innerWidth) return 0;
  if (style.scrollbarWidth === "none" || style.scrollbarWidth === "thin") return SCROLLBAR_PX[style.scrollbarWidth];
  const styled = [document.body, root].flatMap((one) => (one ? getComputedStyle(one, "::-webkit-scrollbar") : []));
  if (styled.some(({ display }) => display === "none")) return 0;
  const own = styled.find(({ width }) => width.endsWith("px"));
  return own ? px(own.width) : SCROLLBAR_PX.auto;
}

/** Those with a size in `vw`, of their own or on a pseudo-element. */
function windowSizedBoxes() {
  const { rules, tokens } = windowSized(indexedRules());
  const inline = [...document.querySelectorAll("[style*=vw]")].filter((element) =>
    sizesByWindow(element.getAttribute("style") ?? "", tokens),
  );
  const boxes = [...rules.flatMap(elementsUnder), ...inline].flatMap((element) => boxOf(element) ?? []);
  return new Set(boxes.filter((box) => box.plane === "page"));
}

/**
 * Measures as if the scrollbar took room, if the page has one and anything that would not give way to it.
 * The room is made at the start of the line, so that what does not fit runs out at its end.
 * @template Found
 * @param {(windowSized: Set<Box>, px: number) => Found[]} measure
 * @returns {Found[]}
 */
export function besideScrollbar(measure) {
  const [width, root] = [scrollbarWidth(), document.documentElement];
  const boxes = width > 0 ? windowSizedBoxes() : new Set();
  if (boxes.size === 0 || root.getBoundingClientRect().width < innerWidth) return [];
  /** @type {Keyframe} */
  const narrower = { position: "relative", [isRightToLeft() ? "marginRight" : "marginLeft"]: `${width}px` };
  for (const [at, value] of declaredValues(root, ["width", "min-width"]).entries()) {
    if (value.endsWith("%")) narrower[["width", "minWidth"][at]] = `calc(${value} - ${width}px)`;
  }
  const override = animate(root, [narrower, narrower], { fill: "both" });
  try {
    forgetPass();
    return measure(boxes, width);
  } finally {
    override.cancel();
    forgetPass();
  }
}
