// Keeps an action's input from whatever takes the target's place at the last moment.

import { flatContains, topmostElementAt } from "../core/tree.js";
import { coverAround, reaches } from "./aim.js";
import { boxesOf } from "./rendered.js";
import { briefOf } from "./snapshot.js";

export const PRESS_EVENTS = "pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu".split(" ");

/** @type {(event: Event) => Element | null} */
const receiverOf = (event) => event.composedPath().find((node) => node instanceof Element) ?? null;

/** @type {(event: Event) => void} */
function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Text must not land in a field that has stolen the focus.
 * @type {(target: Element, signal: AbortSignal) => void}
 */
export function guardEdits(target, signal) {
  /** @type {(event: Event) => void} */
  const guard = (event) => {
    const receiver = receiverOf(event);
    const isOwn = receiver && (flatContains(target, receiver) || flatContains(receiver, target));
    if (event.isTrusted && !isOwn) stop(event);
  };
  addEventListener("beforeinput", guard, { capture: true, signal });
}

export class PressGuard {
  /** @type {Element | null} Where the first event went. */
  receiver = null;
  arrived = false;
  isClicked = false;
  hasSlipped = false;

  /**
   * @param {Element} target
   * @param {boolean} stopsStrays
   * @param {AbortSignal} signal
   */
  constructor(target, stopsStrays, signal) {
    this.target = target;
    this.stopsStrays = stopsStrays;
    for (const type of PRESS_EVENTS) addEventListener(type, (event) => this.hear(event), { capture: true, signal });
  }

  /** @param {Event} event */
  hear(event) {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (!this.receiver) {
      this.receiver = receiverOf(event);
      this.arrived = reaches(this.target, this.receiver);
    }
    if (!this.arrived && this.stopsStrays) stop(event);
    if (event.type === "click") this.isClicked ||= reaches(this.target, receiverOf(event));
    if (event.type === "pointerup" && event.button === 0) this.hasSlipped = this.hasLeft(event.clientX, event.clientY);
  }

  /**
   * Moved away or drawn anew, as when a field's error appears on blur. A menu item that closes its menu is neither.
   * @type {(x: number, y: number) => boolean}
   */
  hasLeft(x, y) {
    if (!this.target.isConnected) return topmostElementAt(x, y)?.isEqualNode(this.receiver) ?? false;
    const boxes = this.receiver?.isConnected ? boxesOf(this.receiver) : [];
    const holdsPoint = (/** @type {DOMRect} */ box) =>
      x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
    return boxes.length > 0 && !boxes.some(holdsPoint) && !reaches(this.target, topmostElementAt(x, y));
  }

  /** Stops guarding, and says what kept the press from its target. */
  receipt() {
    const { target, receiver, arrived } = this;
    this.stopsStrays = false;
    if (arrived) return this.hasSlipped && !this.isClicked ? { stray: { obstacle: "slipped" } } : {};
    return { stray: { obstacle: "covered", by: receiver && briefOf(coverAround(receiver, target)) } };
  }
}
