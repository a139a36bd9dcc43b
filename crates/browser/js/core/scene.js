// The rendered elements of this document, with what each inherits from the boxes around it.
// Probes share one scene, and one pass of measurements, at each width.

import { copyArea, NOWHERE } from "./area.js";
import { clips, px, REPLACED, readStyle, scrolls } from "./style.js";
import { flatChildren } from "./tree.js";

/** @import { Area } from "./area.js" */
/** @import { Style } from "./style.js" */

/** @typedef {{ owner: Box, node: Text }} Run */
/**
 * What a box moves with when something scrolls.
 * @typedef {Box | "page" | "fixed"} Plane
 */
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

const CONTROL =
  "a[href],button,input:not([type=hidden]),select,textarea,summary,[contenteditable=true],[contenteditable='']," +
  "button,link,checkbox,radio,switch,tab,menuitem,menuitemcheckbox,menuitemradio,option,slider,textbox,combobox"
    .split(",")
    .map((role) => `[role=${role}]`)
    .join(",");

const SVG_PARTS = new Set(["svg", "g", "a", "text", "tspan", "textPath", "switch", "foreignObject"]);

export class Box {
  /** @type {Box} The box whose lines its text is in. */
  block = this;
  ariaHidden = false;
  /** @type {Box | null} The control that it is, or is in. */
  control = null;

  /**
   * @param {Element} element
   * @param {Box | null} parent
   * @param {CSSStyleDeclaration} computed
   * @param {Style} style
   * @param {number} index
   */
  constructor(element, parent, computed, style, index) {
    this.element = element;
    this.parent = parent;
    this.computed = computed;
    this.style = style;
    this.index = index;
    /** The index of its last descendant. */
    this.last = index;
    /** @type {Box[]} */
    this.children = [];
    /** @type {Run[]} The text in the lines of this block, its inline descendants' too. */
    this.runs = [];
    const lifted = style.position !== "static" && element.matches(":modal,:popover-open");
    const above = lifted ? null : parent;
    const container = containingBox(above, style.position);
    /** @type {Box | null} */
    this.container = container;
    this.block = style.inline && parent && !isNudged(style, computed) ? parent.block : this;
    /** @type {Box | null} */
    this.clipper = container && (clips(container.style) ? container : container.clipper);
    /** @type {Box | null} */
    this.mask = style.masked ? this : (above?.mask ?? null);
    /** @type {Box | null} The fixed box that it is, or is in. */
    this.pin = container ? container.pin : style.position === "fixed" ? this : null;
    /** @type {Plane} */
    this.plane = container ? container.innerPlane() : this.pin ? "fixed" : "page";
    /** @type {boolean} */
    this.flipped = style.flipped !== (above?.flipped ?? false);
    const isTurnedAway = this.flipped && computed.backfaceVisibility === "hidden";
    /** @type {number} */
    this.opacity = isTurnedAway ? 0 : style.opacity * (above?.opacity ?? 1);
    /** @type {boolean} */
    this.inert = element.hasAttribute("inert") || (above?.inert ?? false);
    this.ariaHidden = element.getAttribute("aria-hidden") === "true" || (parent?.ariaHidden ?? false);
    this.control = element.matches(CONTROL) ? this : (parent?.control ?? null);
    this.shown = style.visible && this.opacity > 0.02;
    this.measuredIn = 0;
    this.measured = NOWHERE;
  }

  /** @returns {Area} Its border box in this pass. */
  get rect() {
    if (this.measuredIn !== passCount) {
      this.measured = copyArea(this.element.getBoundingClientRect());
      this.measuredIn = passCount;
    }
    return this.measured;
  }

  /** @returns {Plane} */
  innerPlane() {
    return scrolls(this.style.overflowX) || scrolls(this.style.overflowY) ? this : this.plane;
  }

  /** @param {Box} other */
  holds(other) {
    return this.index <= other.index && other.index <= this.last;
  }

  /**
   * Itself and its ancestors, up to but without `stop`.
   * @param {Box | null} stop
   * @returns {Box[]}
   */
  lineage(stop = null) {
    const boxes = [];
    for (let box = /** @type {Box | null} */ (this); box && box !== stop; box = box.parent) boxes.push(box);
    return boxes;
  }
}

/** @type {(parent: Box | null, position: string) => Box | null} */
function containingBox(parent, position) {
  let box = parent;
  if (position === "fixed") while (box && !box.style.holdsFixed) box = box.parent;
  if (position === "absolute") while (box && !box.style.holdsFixed && box.style.position === "static") box = box.parent;
  return box;
}

/**
 * An inline box moved off its line can hit its neighbours, so it counts as a block of its own.
 * @type {(style: Style, computed: CSSStyleDeclaration) => boolean}
 */
const isNudged = (style, computed) =>
  style.position === "relative" && Math.abs(px(computed.top)) + Math.abs(px(computed.left)) > 8;

let passCount = 0;
let mutationCount = 0;
/** @type {Scene | null} */
let activeScene = null;
/** @type {Map<string, Scene>} */
const keptScenes = new Map();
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

const sceneWatcher = new MutationObserver(() => forgetScenes());

/** @type {(root: Document | ShadowRoot) => void} */
const watchRoot = (root) =>
  sceneWatcher.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });

/** Call after any change that the DOM does not show, such as a sheet that loaded. */
export function forgetScenes() {
  mutationCount++;
  keptScenes.clear();
}

export const currentStyleKey = () => styleKey();

/** @type {(key: () => string) => void} */
export function keyScenesBy(key) {
  styleKey = key;
  keptScenes.clear();
}

export const keyScenesBySize = () => keyScenesBy(sizeKey);

/** @returns {number} Grows whenever the DOM changes. */
export function mutations() {
  if (mutationCount === 0) {
    mutationCount++;
    watchRoot(document);
  }
  if (sceneWatcher.takeRecords().length > 0) forgetScenes();
  return mutationCount;
}

/** Drops every measurement. The page must be in the state that is to be measured. */
export function beginPass() {
  passCount++;
  activeScene = null;
}

/** @returns {Scene} */
export function scene() {
  if (activeScene) return activeScene;
  mutations();
  const key = styleKey();
  activeScene = keptScenes.get(key) ?? buildScene();
  keptScenes.delete(key);
  keptScenes.set(key, activeScene);
  if (keptScenes.size > MAX_KEPT_SCENES) keptScenes.delete([...keptScenes.keys()][0]);
  return activeScene;
}

/** @type {(element: Element | null | undefined) => Box | undefined} */
export const boxOf = (element) => (element ? scene().byElement.get(element) : undefined);

/** @type {(() => void)[]} */
const forgetters = [];

/** Measurements hold on to their elements until they are asked for again. */
export function dropRemembered() {
  for (const forget of forgetters) forget();
}

/**
 * @template Key, Value
 * @param {() => number} era
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
function remembered(era, compute) {
  /** @type {Map<Key, Value>} */
  let values = new Map();
  let filledIn = -1;
  forgetters.push(() => values.clear());
  return (key) => {
    if (filledIn !== era()) [values, filledIn] = [new Map(), era()];
    if (!values.has(key)) values.set(key, compute(key));
    return /** @type {Value} */ (values.get(key));
  };
}

/**
 * Remembers a measurement until the next pass.
 * @template Value
 * @template [Key=void]
 * @param {(key: Key) => Value} compute
 */
export const perPass = (compute) => remembered(() => passCount, compute);

/**
 * Remembers what follows from styles alone, for as long as the box or scene lives.
 * @template {object} Key
 * @template Value
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
export function perScene(compute) {
  /** @type {WeakMap<Key, Value>} */
  const values = new WeakMap();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return /** @type {Value} */ (values.get(key));
  };
}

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
    layoutOverrides.push(element.animate({ contentVisibility: ["visible", "visible"] }, { fill: "both" }));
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
