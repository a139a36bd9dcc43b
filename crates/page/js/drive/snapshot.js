// The accessibility tree of one document, without the nodes that tell a reader nothing.

import { pathTo } from "../core/describe.js";
import { beginPass } from "../core/scene.js";
import { deepActiveElement, flatParent, leadingText, tidy } from "../core/tree.js";
import { contains, matches } from "../core/unshadowed.js";
import { isSecretField } from "../probes/secrets.js";
import { breaksLine, DEEPEST_NESTING, isInSight, isLaidOut, isOnDisplay, shownChildren } from "./rendered.js";
import { listenForTicks } from "./restless.js";
import { accessibleName, NAMED_BY_CONTENT, rawValue, roleOf, shownValue, statesOf } from "./semantics.js";
import { uidOf } from "./uids.js";

/**
 * @typedef {object} TreeNode
 * @property {number} uid For text, that of the element around it.
 * @property {number} depth
 * @property {string} role
 * @property {string} name
 * @property {string[]} [states]
 * @property {string} [value]
 * @property {string} [url]
 */
/** @typedef {TreeNode & { selector: string, is_shown: boolean }} Brief */

const MOST_VISITS = 60000;
const MOST_TEXT = 2000;
/** With no name and nothing in them, these are only layout. */
const MERE_STRUCTURE = /^(list|listitem|row|table|group|figure|article|form|banner|contentinfo|navigation)$/;

/** @type {(element: Element, role: string, depth: number) => TreeNode} */
function treeNodeOf(element, role, depth) {
  /** @type {TreeNode} */
  const node = { uid: uidOf(element), depth, role, name: accessibleName(element, role) };
  const [states, value] = [statesOf(element, role), shownValue(element)];
  if (states.length > 0) node.states = states;
  if (value) node.value = value;
  if (element instanceof HTMLAnchorElement && element.href) node.url = tidy(element.href, MOST_TEXT);
  return node;
}

/**
 * One element, as a reply names it.
 * @type {(element: Element) => Brief}
 */
export function briefOf(element) {
  const role = roleOf(element);
  const node = treeNodeOf(element, role || element.localName, 0);
  if (!node.name && rawValue(element) === null) node.name = leadingText(element, 60);
  return { ...node, selector: lastingSelector(element), is_shown: isInSight(element) };
}

/**
 * Its id, its test id or its path, within this document.
 * @type {(element: Element) => string}
 */
export function lastingSelector(element) {
  beginPass();
  const testId = element.getAttribute("data-testid");
  const byTestId = testId && `[data-testid="${CSS.escape(testId)}"]`;
  const isUnique = byTestId && document.querySelectorAll(byTestId).length === 1 && contains(document, element);
  const path = pathTo(element);
  return (isUnique && !/^#\S+$/.test(path) ? byTestId : path).toWellFormed();
}

/** @type {(element: Element, style: CSSStyleDeclaration, around: CSSStyleDeclaration | null) => boolean} */
const invitesClicks = (element, style, around) =>
  (style.cursor === "pointer" && around?.cursor !== "pointer" && element.localName !== "label") ||
  matches(element, "[onclick],[draggable=true],[tabindex='0']");

/** An open modal dialog makes the rest of the document inert. */
export function treeRoot() {
  const modals = [...document.querySelectorAll("dialog:modal")];
  let focused = deepActiveElement();
  while (focused && !matches(focused, "dialog:modal")) focused = flatParent(focused);
  return focused ?? modals.at(-1) ?? document.body ?? document.documentElement;
}

/** @type {(element: Element) => boolean} */
export const isMuted = (element) => element.getAttribute("aria-hidden") === "true" || element.hasAttribute("inert");

class TreeWalk {
  /** @type {TreeNode[]} */
  nodes = [];
  /** @type {string[]} */
  secrets = [];
  /** @type {ShadowRoot[]} */
  roots = [];
  visits = 0;
  truncated = false;
  text = "";
  /** @type {{ owner: Element, depth: number } | null} */
  textStart = null;

  flush() {
    const name = tidy(this.text, MOST_TEXT);
    if (name && this.textStart) {
      this.nodes.push({ uid: uidOf(this.textStart.owner), depth: this.textStart.depth, role: "text", name });
    }
    [this.text, this.textStart] = ["", null];
  }

  /**
   * @param {Element} element
   * @param {{ depth: number, nesting: number, block: Element, quiet: boolean, style: CSSStyleDeclaration | null }} around
   */
  visit(element, around) {
    const style = getComputedStyle(element);
    if (!isLaidOut(element, style) || isMuted(element)) return;
    if (++this.visits > MOST_VISITS || around.nesting > DEEPEST_NESTING) {
      this.truncated = true;
      return;
    }
    if (element.shadowRoot) this.roots.push(element.shadowRoot);
    const isVisible = style.visibility === "visible";
    const isClickable = !around.quiet && around.nesting > 0 && invitesClicks(element, style, around.style);
    const role = isVisible ? roleOf(element) || (isClickable ? "clickable" : "") : "";
    const isBlock = role !== "" || breaksLine(element, style);
    if (isBlock) this.flush();
    const node = role ? treeNodeOf(element, role, around.depth) : null;
    const index = node ? this.nodes.push(node) - 1 : -1;
    // An empty one is noted too, for when its "show" switch is pressed before it is filled.
    const mayBeSecret = node?.value || element instanceof HTMLInputElement;
    if (mayBeSecret && isSecretField(element) && node?.value)
      this.secrets.push((rawValue(element) ?? "").toWellFormed());
    const namesAField = element instanceof HTMLLabelElement && element.control && isOnDisplay(element.control);
    const inner = {
      depth: around.depth + (node ? 1 : 0),
      nesting: around.nesting + 1,
      block: isBlock ? element : around.block,
      quiet: around.quiet || NAMED_BY_CONTENT.test(role) || Boolean(namesAField),
      style,
    };
    for (const child of /^(img|textbox)$/.test(role) ? [] : shownChildren(element, style)) {
      if (child instanceof Element) this.visit(child, inner);
      else if (child instanceof Text && isVisible && !inner.quiet) {
        if (child.data.trim()) this.textStart ??= { owner: inner.block, depth: inner.depth };
        this.text += child.data;
      }
    }
    if (isBlock) this.flush();
    if (node) this.tidyUp(node, index, around.quiet);
  }

  /** @type {(node: TreeNode, index: number, quiet: boolean) => void} */
  tidyUp(node, index, quiet) {
    const [count, child] = [this.nodes.length - index - 1, this.nodes[index + 1]];
    if (count === 1 && child.role === "text" && (!node.name || node.name === child.name)) {
      node.name = child.name;
      this.nodes.pop();
    } else if (count === 1 && node.role === "listitem" && !node.name && !node.states) {
      this.nodes.splice(index, 2, { ...child, depth: node.depth });
    } else if (count === 0 && ((!node.name && MERE_STRUCTURE.test(node.role)) || (quiet && node.role === "img"))) {
      this.nodes.pop();
    }
  }
}

/** @type {ShadowRoot[]} */
let lastRoots = [];
/** Those of the last snapshot, which saves a walk. */
export const shadowRootsSeen = () => lastRoots.slice(0, 2000);

export function snapshot() {
  listenForTicks();
  const [walk, root] = [new TreeWalk(), treeRoot()];
  if (root) walk.visit(root, { depth: 0, nesting: 0, block: root, quiet: false, style: null });
  walk.flush();
  lastRoots = walk.roots;
  const focused = deepActiveElement();
  return {
    nodes: walk.nodes,
    truncated: walk.truncated,
    secrets: walk.secrets,
    title: tidy(document.title, 200),
    focus: focused && focused !== document.body ? uidOf(focused) : null,
  };
}
