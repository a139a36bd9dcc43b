// The rendered elements of this document, kept for as long as the same styles apply to the same tree.
// Probes share one scene, and one pass of measurements, at each width.

import { Box } from "./box.js";
import { animate } from "./unshadowed.js";
import "./clobbering.js";
import { forgetPass, forgetTree } from "./memo.js";
import { REPLACED, readStyle } from "./style.js";
import { flatChildren } from "./tree.js";

/**
 * @typedef {object} Scene
 * @property {Box[]} boxes In document order.
 * @property {Box[]} blocks Those with a box of their own.
 * @property {Box[]} textBlocks Those that lay out lines of visible text.
 * @property {Box[]} controls
 * @property {Map<Element, Box>} byElement
 * @property {(Document | ShadowRoot)[]} roots
 * @property {{ x: string, y: string }} pageOverflow
 * @property {boolean} truncated
 */

const MAX_BOXES = 60000;
const MAX_KEPT_SCENES = 6;

const SVG_PARTS = new Set(["svg", "g", "a", "text", "tspan", "textPath", "switch", "foreignObject"]);

let mutationCount = 0;
/** @type {Scene | null} */
let activeScene = null;
/** @type {Map<string, Scene>} */
let keptScenes = new Map();
/** @type {Map<string, Scene> | null} Those of the page as it was before an experiment. */
let scenesAside = null;
/** @type {MediaQueryList[]} What an experiment's own rule is under. */
let trialQueries = [];
/** Whether a kept scene may show an animation part of the way. */
let hasSceneInMotion = false;
const sizeKey = () => `${innerWidth}x${innerHeight}`;
/** Equal at two widths only if the same style rules apply at both. */
let styleKey = sizeKey;
/** @type {Animation[]} */
const layoutOverrides = [];

export const layoutOverrideCount = () => layoutOverrides.length;

/** @param {number} kept How many of the first ones stay. */
export function dropLayoutOverrides(kept) {
  for (const override of layoutOverrides.splice(kept)) override.cancel();
}

/** @type {(style: string | null) => string | undefined} */
const withoutSizes = (style) => style?.replace(/((?:^|[\s;])(?:min-|max-)?(?:width|height)):[^;]*/g, "$1");

/**
 * As a chart does at every width.
 * @type {(record: MutationRecord) => boolean}
 */
function onlyResizes({ target, attributeName: name, oldValue }) {
  if (!(target instanceof Element) || oldValue === null) return false;
  if (name === "style") return withoutSizes(oldValue) === withoutSizes(target.getAttribute(name));
  return target.localName === "canvas" && (name === "width" || name === "height");
}

/** Otherwise there are container queries, through which any size can change any style. */
const sizesRestyleNothing = () => styleKey !== sizeKey;

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (records.length === 0) return;
  if (sizesRestyleNothing() && records.every(onlyResizes)) mutationCount++;
  else forgetScenes();
}

const sceneWatcher = new MutationObserver(noteMutations);

/** @type {(root: Document | ShadowRoot) => void} */
const watchRoot = (root) =>
  sceneWatcher.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterData: true });

/** Call after any change that the DOM does not show, such as a sheet that loaded. */
export function forgetScenes() {
  mutationCount++;
  forgetTree();
  keptScenes.clear();
  scenesAside?.clear();
  hasSceneInMotion = false;
}

/** Call once transitions have been ended. They end at the styles that a scene at rest already has. */
export function forgetScenesInMotion() {
  if (hasSceneInMotion) forgetScenes();
}

/** These move boxes and change nothing that a scene keeps, so `perScene` must not be used for them. */
const SIZING =
  /^((min-|max-)?(width|height)|(padding|margin|white-space)(-.+)?|(row-|column-)?gap|flex(-basis|-grow|-shrink)?|grid-template-(columns|rows)|box-sizing|overflow-wrap|table-layout|aspect-ratio)$/;

/**
 * Makes a change of ours that will be undone. Building a scene costs more than all that is measured with it.
 * @param {() => void} change
 * @param {string[]} properties
 * @param {string[]} queries The media queries that it adds.
 */
export function tryStyles(change, properties, queries = []) {
  mutations();
  change();
  const touchedDom = sceneWatcher.takeRecords().length > 0;
  if (!touchedDom && sizesRestyleNothing() && properties.every((name) => SIZING.test(name))) return;
  scenesAside ??= keptScenes;
  keptScenes = new Map();
  trialQueries.push(...queries.map((query) => matchMedia(query)));
}

/** @param {() => void} undo Takes back every change of `tryStyles`. */
export function endTrial(undo) {
  mutations();
  undo();
  sceneWatcher.takeRecords();
  [keptScenes, scenesAside, trialQueries] = [scenesAside ?? keptScenes, null, []];
}

export const currentStyleKey = () => styleKey();

/** @type {(key: () => string) => void} */
export function keyScenesBy(key) {
  const present = keptScenes.get(styleKey());
  styleKey = key;
  keptScenes = new Map(present && [[key(), present]]);
}

export const keyScenesBySize = () => keyScenesBy(sizeKey);

/** @returns {number} Grows whenever the DOM changes. */
export function mutations() {
  if (mutationCount === 0) {
    mutationCount++;
    watchRoot(document);
  }
  noteMutations(sceneWatcher.takeRecords());
  return mutationCount;
}

/** Drops every measurement. The page must be in the state that is to be measured. */
export function beginPass() {
  beginSweepPass();
  forgetTree();
}

/** The same, for a caller that goes on to `scene`, which has every rendered tree watched. */
export function beginSweepPass() {
  forgetPass();
  activeScene = null;
}

/** @returns {Scene} */
export function scene() {
  if (activeScene) return activeScene;
  mutations();
  const key = [styleKey(), ...trialQueries.map((query) => query.matches)].join();
  activeScene = keptScenes.get(key) ?? buildScene();
  keptScenes.delete(key);
  keptScenes.set(key, activeScene);
  if (keptScenes.size > MAX_KEPT_SCENES) keptScenes.delete([...keptScenes.keys()][0]);
  return activeScene;
}

/** @type {(element: Element | null | undefined) => Box | undefined} */
export const boxOf = (element) => (element ? scene().byElement.get(element) : undefined);

/** @returns {Scene} */
function buildScene() {
  /** @type {Scene} */
  const built = {
    boxes: [],
    blocks: [],
    textBlocks: [],
    controls: [],
    byElement: new Map(),
    roots: [document],
    pageOverflow: { x: "visible", y: "visible" },
    truncated: false,
  };
  /** @type {[Node, Box | null][]} */
  const pending = document.documentElement ? [[document.documentElement, null]] : [];
  for (let next = pending.pop(); next && !built.truncated; next = pending.pop()) {
    const [node, parent] = next;
    if (node instanceof Text) {
      if (parent?.shown && /[^\s\u200b]/.test(node.data)) parent.block.runs.push({ owner: parent, node });
      continue;
    }
    const box = node instanceof Element ? addBox(built, node, parent) : null;
    const children = box ? renderedChildren(box) : [];
    for (let index = children.length - 1; index >= 0; index--) pending.push([children[index], box]);
  }
  for (const box of built.boxes.toReversed()) if (box.parent) box.parent.last = Math.max(box.parent.last, box.last);
  built.blocks = built.boxes.filter((box) => box.block === box);
  built.textBlocks = built.blocks.filter((box) => box.runs.length > 0);
  built.controls = built.boxes.filter((box) => box.control === box);
  hasSceneInMotion ||= built.roots.some((root) =>
    root.getAnimations().some(({ playState }) => playState === "running"),
  );
  return built;
}

/** @type {(built: Scene, element: Element, parent: Box | null) => Box | null} */
function addBox(built, element, parent) {
  if (element instanceof SVGElement && !SVG_PARTS.has(element.localName)) return null;
  const computed = getComputedStyle(element);
  const display = computed.display;
  if (display === "none" || display === "" || element.localName === "noscript") return null;
  if (display !== "inline" && computed.contentVisibility === "auto") {
    // Off screen, the browser would lay out a placeholder instead. An animation overrides without a DOM change.
    layoutOverrides.push(animate(element, { contentVisibility: ["visible", "visible"] }, { fill: "both" }));
  }
  const style = readStyle(element, computed, display);
  const mayOwnViewport = element === document.documentElement || element === document.body;
  if (mayOwnViewport && built.pageOverflow.x === "visible" && built.pageOverflow.y === "visible") {
    built.pageOverflow = { x: style.overflowX, y: style.overflowY };
    style.overflowX = style.overflowY = "visible";
  }
  const box = new Box(element, parent, computed, style, built.boxes.length);
  parent?.children.push(box);
  built.boxes.push(box);
  built.byElement.set(element, box);
  built.truncated = built.boxes.length >= MAX_BOXES;
  if (element.shadowRoot) {
    built.roots.push(element.shadowRoot);
    watchRoot(element.shadowRoot);
  }
  return box;
}

/** @type {(box: Box) => Node[]} */
function renderedChildren({ element, computed, style }) {
  if (REPLACED.has(element.localName) && element.localName !== "svg") return [];
  if (!style.inline && computed.contentVisibility === "hidden") return [];
  if (element instanceof HTMLDetailsElement && !element.open) {
    return flatChildren(element).filter((node) => node instanceof Element && node.checkVisibility());
  }
  return flatChildren(element);
}
