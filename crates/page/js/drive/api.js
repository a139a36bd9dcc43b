// What Rust can call to drive a page.

import { quickFrame } from "../load/turns.js";
import { aimAt, aimThroughFrame, scrollToElement } from "./aim.js";
import { chooseOptions, controlFor, focusElement, pickValue, readField } from "./fields.js";
import { findElements, frameOwners, textOf } from "./find.js";
import { scrollPane } from "./panes.js";
import { READING_FUNCTIONS } from "./reading.js";
import { blamedOnTicks } from "./restless.js";
import { saveAddress } from "./saving.js";
import { snapshot } from "./snapshot.js";
import { firstFreeUid, numberFrom } from "./uids.js";
import { beginWatch, endWatch, isStill, receipt, restAfterAction } from "./watcher.js";

/**
 * In one call, since a fill is mostly round trips. Null if something is in the way.
 * @type {(uid: number, selectsAll: boolean) => Promise<boolean | null>}
 */
async function reachAndFocus(uid, selectsAll) {
  const aimed = await aimAt(uid, { needs_enabled: true, is_for_typing: true });
  return "obstacle" in aimed ? null : focusElement(uid, selectsAll);
}

/** @type {Record<string, (...args: never[]) => unknown>} */
const DRIVING_FUNCTIONS = {
  ...READING_FUNCTIONS,
  aimAt,
  aimThroughFrame,
  beginWatch,
  blamedOnTicks,
  chooseOptions,
  controlFor,
  endWatch,
  findElements,
  focusElement,
  frameOwners,
  isStill,
  quickFrame,
  pickValue,
  reachAndFocus,
  readField,
  receipt,
  restAfterAction,
  saveAddress,
  scrollPane,
  scrollToElement,
  snapshot,
  textOf,
};

/**
 * Any of them may give out uids, so each is told the first free one and returns the next.
 * @type {(firstUid: number, name: string, args: never[]) => Promise<[unknown, number]>}
 */
export async function drive(firstUid, name, args) {
  numberFrom(firstUid);
  return [(await DRIVING_FUNCTIONS[name](...args)) ?? null, firstFreeUid()];
}
