// Holds the page still for a picture that is the same every time, and lists the elements in it.

import { inTopPage, stepTo, tagAndClasses } from "../core/describe.js";
import { foldPanes, unfoldPanes } from "../core/panes.js";
import { beginPass, mutations, scene } from "../core/scene.js";
import { adoptSheet } from "../core/sheet.js";
import { flatChildren, tidy } from "../core/tree.js";
import { finishAnimations } from "../load/still.js";
import { askPage, frameOfMotion, quickFrame } from "../load/turns.js";
import { matchingAny } from "./concealed.js";
import { isSecretField } from "./secrets.js";

/** @import { Rect } from "../artifacts.js" */

const LOOKS = `color background-color background-image border-width border-style border-color border-radius padding
  margin font-family font-size font-weight font-style line-height letter-spacing text-align text-decoration-line
  text-transform display position flex-direction justify-content align-items gap opacity visibility box-shadow
  transform filter fill`.split(/\s+/);
const PLACING = `display position float flex-wrap column-count column-width grid-template-columns overflow-x visibility
  opacity background-color background-image`.split(/\s+/);
const MOST_PARTS = 4000;
const MOST_PLACEMENTS = 20000;
const DEEPEST_PART = 300;
/** A larger one that keeps changing is a wrapper, and leaving it out would leave out the page. */
const LARGEST_RESTLESS_SHARE = 0.5;
const MOTION_MARGIN = 24;
/**
 * A tall capture shrinks Chromium's viewport for a moment, which sets off transitions under media queries.
 * They jump instead of being turned off, since the page may wait for one to end.
 */
const INSTANT_TRANSITIONS =
  "@layer{*,::before,::after{transition-timing-function:step-start!important;transition-delay:0s!important}}";

/** @type {(() => Promise<object>) | null} */
let endFreeze = null;

/** @type {(element: Element, style: CSSStyleDeclaration, properties: string[]) => string[]} */
function looksOf(element, style, properties) {
  const hasBorder = style.borderWidth !== "0px";
  return properties.map((name) => {
    if (!hasBorder && (name === "border-color" || name === "border-style")) return "none";
    const value = style.getPropertyValue(name);
    if (name === "background-image") return tidy(value.replaceAll(location.origin, ""), 120);
    // What auto comes to follows from other changes.
    const mayBeAuto = name === "margin" && value.includes(" ") && style.marginLeft !== "0px";
    return mayBeAuto ? String(element.computedStyleMap?.().get(name) ?? value) : value;
  });
}

/** @type {(element: Element, children: Node[]) => string} */
function contentOf(element, children) {
  if (element instanceof HTMLImageElement) return tidy(element.currentSrc.replace(location.origin, ""), 100);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    return isSecretField(element) ? "" : tidy(element.value || element.placeholder, 100);
  }
  return tidy(children.map((child) => (child instanceof Text ? child.data : "")).join(" "), 200);
}

/** @type {(height: number, masked: Set<Element>, properties: string[], most: number) => object} */
function layoutDownTo(height, masked, properties, most) {
  /** @type {Map<string, number>} */
  const styles = new Map();
  /** @type {object[]} */
  const parts = [];
  /** @type {(element: Element, parent: number | null, depth: number) => void} */
  const visit = (element, parent, depth) => {
    const [style, bounds] = [getComputedStyle(element), inTopPage(element.getBoundingClientRect())];
    if (style.display === "none" || bounds.y >= height || parts.length >= most || depth > DEEPEST_PART) return;
    const looks = looksOf(element, style, properties).join("\n");
    const children = masked.has(element) ? [] : flatChildren(element);
    if (!styles.has(looks)) styles.set(looks, styles.size);
    const step = stepTo(element).toWellFormed();
    const name = step.startsWith("#") ? element.localName + step : tagAndClasses(element).toWellFormed();
    const text = masked.has(element) ? "" : contentOf(element, children);
    const index = parts.push({ parent, name, step, text, style: styles.get(looks), bounds }) - 1;
    for (const child of children) if (child instanceof Element) visit(child, index, depth + 1);
  };
  visit(document.documentElement, null, 0);
  return {
    properties,
    styles: [...styles.keys()].map((looks) => looks.toWellFormed().split("\n")),
    parts,
    is_cut: parts.length >= most,
    dynamic: [...masked].map((element) => inTopPage(element.getBoundingClientRect())),
  };
}

/** @param {string[]} masks */
export function placements(masks) {
  beginPass();
  finishAnimations();
  return layoutDownTo(Infinity, new Set(matchingAny(masks)), PLACING, MOST_PLACEMENTS);
}

/** @type {(canvas: HTMLCanvasElement) => string} */
function thumbprintOf(canvas) {
  try {
    const small = new OffscreenCanvas(48, 48).getContext("2d");
    small?.drawImage(canvas, 0, 0, 48, 48);
    return String(small?.getImageData(0, 0, 48, 48).data);
  } catch {
    // One that is empty, or holds another origin's pixels, cannot be read.
    return "";
  }
}

/** @type {() => () => Promise<Rect[]>} Tells where scripts went on changing things meanwhile. */
function watchForMotion() {
  /** @type {Map<Element, DOMRect[]>} */
  const seen = new Map();
  const observer = new MutationObserver((records) => {
    const changed = records
      .slice(0, 200)
      .map(({ target }) => (target instanceof Element ? target : target.parentElement));
    for (const element of new Set(changed)) {
      if (element) seen.set(element, [...(seen.get(element) ?? []).slice(-50), element.getBoundingClientRect()]);
    }
  });
  for (const root of scene().roots) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  const canvases = /** @type {HTMLCanvasElement[]} */ (matchingAny(["canvas"]).slice(0, 20));
  const prints = canvases.map(thumbprintOf);
  return async () => {
    if (canvases.length > 0 || seen.size > 0) for (let frame = 0; frame < 3; frame++) await frameOfMotion();
    observer.disconnect();
    const moving = [...seen.values()].filter((boxes) => boxes.length > 1).map(sweptBy);
    const drawn = canvases.filter((canvas, index) => thumbprintOf(canvas) !== prints[index]);
    const isSmall = (/** @type {DOMRect} */ box) =>
      box.width * box.height < innerWidth * innerHeight * LARGEST_RESTLESS_SHARE;
    const areas = [...moving.filter(isSmall), ...drawn.map((canvas) => canvas.getBoundingClientRect())];
    return areas.filter(({ width, height }) => width > 0 && height > 0).map(inTopPage);
  };
}

/** @type {(boxes: DOMRect[]) => DOMRect} */
function sweptBy(boxes) {
  const [left, top] = [Math.min(...boxes.map((box) => box.left)), Math.min(...boxes.map((box) => box.top))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
  const margin = boxes.some((box) => box.left !== left || box.top !== top) ? MOTION_MARGIN : 0;
  return new DOMRect(left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin);
}

/** @type {(video: HTMLVideoElement) => Promise<unknown>} */
function rewound(video) {
  video.pause();
  if (video.currentTime === 0) return Promise.resolve();
  video.currentTime = 0;
  return new Promise((resolve) => {
    video.addEventListener("seeked", resolve, { once: true });
    setTimeout(resolve, 1000);
  });
}

/**
 * @param {number} height
 * @param {string[]} masks
 */
export async function freeze(height, masks) {
  await endFreeze?.();
  beginPass();
  const playing = /** @type {HTMLVideoElement[]} */ (matchingAny(["video"])).filter((video) => !video.paused);
  const drawings = /** @type {SVGSVGElement[]} */ (matchingAny(["svg:has(animate,animateTransform,animateMotion)"]));
  for (const drawing of drawings) {
    drawing.pauseAnimations();
    drawing.setCurrentTime(0);
  }
  await Promise.all(playing.map(rewound));
  const isEditing = document.activeElement !== null && document.activeElement !== document.body;
  const dropSheet = adoptSheet(INSTANT_TRANSITIONS + (isEditing ? "*{caret-color:transparent!important}" : ""));
  finishAnimations();
  const layout = layoutDownTo(height, new Set(matchingAny(masks)), LOOKS, MOST_PARTS);
  // After the layout is read, which would have our paddings in it. What answers to its size gets a frame for that.
  if (unfoldPanes()) await quickFrame();
  const [motion, mutationsBefore] = [watchForMotion(), mutations()];
  askPage("shrunk");
  endFreeze = async () => {
    endFreeze = null;
    const areas = await motion();
    foldPanes();
    dropSheet();
    for (const drawing of drawings) drawing.unpauseAnimations();
    for (const video of playing) video.play().catch(() => {});
    const isDisturbed = askPage("shrunk") && (finishAnimations() || mutations() !== mutationsBefore);
    return { moving: areas, is_disturbed: isDisturbed };
  };
  return layout;
}

export const unfreeze = () => endFreeze?.() ?? {};
