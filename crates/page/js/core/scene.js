// The rendered elements of this document, kept for as long as the same styles apply to the same tree.
// Probes share one scene, and one pass of measurements, at each width.

import { Box } from "./box.js";
import { animate } from "./unshadowed.js";
import "./clobbering.js";
import { forgetPass, forgetTree } from "./memo.js";
import { REPLACED, readStyle } from "./style.js";
import { flatChildren } from "./tree.js";

/** @import { Style } from "./style.js" */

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
/** Up to this many boxes in all, more scenes are kept. */
const MAX_KEPT_BOXES = 60000;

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
/**
 * What the styles that apply depend on.
 * @typedef {object} Queries
 * @property {() => string} media
 * @property {(() => string[] | undefined) | null} containers What their rules restyle, if that can be told.
 */
/** @type {Queries | null} None while a sheet is unread. */
let queries = null;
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

/** Through a container query any size can change any style, and then the key must show it. */
const isKeyedByStyles = () => queries !== null && (!queries.containers || (!scenesAside && !!queries.containers()));

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  if (records.length === 0) return;
  if (records.every(onlyResizes) && isKeyedByStyles()) mutationCount++;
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

/** @param {Element | null} element Call after a change that may have restyled only it and what is around it. */
export function forgetScenesIfRestyled(element) {
  beginPass();
  const isAsRead = (/** @type {Box} */ { element: own, computed, style }) =>
    JSON.stringify(readStyle(own, computed, computed.display)) === JSON.stringify(style);
  if (!boxOf(element)?.lineage().every(isAsRead)) forgetScenes();
  beginPass();
}

/** These move boxes and change nothing that a scene keeps, so `perScene` must not be used for them. */
export const SIZING =
  /^((min-|max-)?(width|height)|(padding|margin|white-space)(-.+)?|(row-|column-)?gap|flex(-basis|-grow|-shrink)?|grid-template-(columns|rows)|box-sizing|overflow-wrap|table-layout|aspect-ratio)$/;

/** These change nothing that `readStyle` reads, so a scene can be built from the page's own. */
const UNREAD = /^(font-size|line-height|letter-spacing|flex-wrap|(align|justify)-.+|text-(align|overflow)|z-index)$/;

let trials = 0;
/** Whether the trials so far have left all that `readStyle` reads as it was. */
let isStyleKept = true;

export const isInTrial = () => trials > 0;

/**
 * Makes a change of ours that will be undone. Building a scene costs more than all that is measured with it.
 * @param {() => void} change
 * @param {string[]} properties
 * @param {string[]} added The media queries that it adds.
 */
export function tryStyles(change, properties, added = []) {
  mutations();
  const keepsScenes = isKeyedByStyles();
  change();
  trials++;
  const touchedDom = sceneWatcher.takeRecords().length > 0;
  if (!touchedDom && keepsScenes && properties.every((name) => SIZING.test(name))) return;
  isStyleKept &&=
    !touchedDom && !queries?.containers && properties.every((name) => SIZING.test(name) || UNREAD.test(name));
  scenesAside ??= keptScenes;
  keptScenes = new Map();
  trialQueries.push(...added.map((query) => matchMedia(query)));
}

/** @param {() => void} undo Takes back every change of `tryStyles`. */
export function endTrial(undo) {
  mutations();
  undo();
  sceneWatcher.takeRecords();
  [keptScenes, scenesAside, trialQueries, trials, isStyleKept] = [scenesAside ?? keptScenes, null, [], 0, true];
}

/** Equal at two widths only if the same style rules apply at both. */
export const currentStyleKey = () => (queries && !queries.containers ? queries.media() : sizeKey());

/** Equal at two widths only if their scenes are. */
function sceneKey() {
  const restyled = scenesAside ? undefined : queries?.containers?.();
  return restyled ? `${queries?.media()} ${restyled}` : currentStyleKey();
}

/** @param {Queries | null} known */
export function keyScenesBy(known) {
  const present = keptScenes.get(sceneKey());
  queries = known;
  keptScenes = new Map(present && [[sceneKey(), present]]);
}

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
  const ownKey = sceneKey();
  const key = [ownKey, ...trialQueries.map((query) => query.matches)].join();
  activeScene = keptScenes.get(key) ?? buildScene(isStyleKept && queries ? scenesAside?.get(ownKey) : undefined);
  keptScenes.delete(key);
  keptScenes.set(key, activeScene);
  if (keptScenes.size > Math.max(MAX_KEPT_SCENES, MAX_KEPT_BOXES / (activeScene.boxes.length + 1000)))
    keptScenes.delete([...keptScenes.keys()][0]);
  return activeScene;
}

/** @type {(element: Element | null | undefined) => Box | undefined} */
export const boxOf = (element) => (element ? scene().byElement.get(element) : undefined);

/** @type {(like?: Scene) => Scene} `like` has the same boxes with the same styles. */
function buildScene(like) {
  /** @type {Scene} */
  const built = {
    boxes: [],
    blocks: [],
    textBlocks: [],
    controls: [],
    byElement: new Map(),
    roots: like?.roots ?? [document],
    pageOverflow: like?.pageOverflow ?? { x: "visible", y: "visible" },
    truncated: like?.truncated ?? false,
  };
  if (like) copyBoxes(built, like);
  else readBoxes(built);
  for (const box of built.boxes.toReversed()) if (box.parent) box.parent.last = Math.max(box.parent.last, box.last);
  built.blocks = built.boxes.filter((box) => box.block === box);
  built.textBlocks = built.blocks.filter((box) => box.runs.length > 0);
  built.controls = built.boxes.filter((box) => box.control === box);
  hasSceneInMotion ||= built.roots.some((root) =>
    root.getAnimations().some(({ playState }) => playState === "running"),
  );
  return built;
}

/** @param {Scene} built */
function readBoxes(built) {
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
}

/** @type {(built: Scene, like: Scene) => void} */
function copyBoxes(built, like) {
  for (const { element, parent, computed, style } of like.boxes) {
    placeBox(built, element, parent && built.boxes[parent.index], computed, style);
  }
  for (const { owner, node } of like.textBlocks.flatMap(({ runs }) => runs)) {
    const own = built.boxes[owner.index];
    own.block.runs.push({ owner: own, node });
  }
}

/** @type {(built: Scene, element: Element, parent: Box | null, computed: CSSStyleDeclaration, style: Style) => Box} */
function placeBox(built, element, parent, computed, style) {
  const box = new Box(element, parent, computed, style, built.boxes.length);
  parent?.children.push(box);
  built.boxes.push(box);
  built.byElement.set(element, box);
  return box;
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
  const box = placeBox(built, element, parent, computed, style);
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
