// Takes a suspect that is a utility class from one element to others that have the same classes.

import { elementOf, handleOf } from "../core/describe.js";
import { carriedBy, kinOf, nearestOf, siblingsAmong } from "./kin.js";
import { describeSuspect, suspectAt } from "./suspects.js";
import { servedUtilities } from "./utilities.js";

export const carriers = {
  servedUtilities,
  /** @type {(index: number, nodes: number[], withSiblings: boolean) => number[][]} */
  carriersNear(index, nodes, withSiblings) {
    const suspect = suspectAt(index);
    const kin = kinOf(carriedBy(suspect)?.carrier ?? suspect.element);
    return nearestOf(kin, nodes.map(elementOf)).map((near) =>
      (withSiblings ? siblingsAmong(kin, near, /^$|^(white|text|font)-/.test(suspect.property)) : near).map(handleOf),
    );
  },
  /** @type {(index: number, node: number, nodes: number[]) => object} On one element, and for just these. */
  suspectOn(index, node, nodes) {
    const suspect = suspectAt(index);
    return describeSuspect({ ...suspect, element: elementOf(node), kin: nodes.map(elementOf) }, suspect.property);
  },
};
