// What Rust calls to open hidden states.

import { hoverCandidates, linksShownIn, moveFocusTo, tapOn } from "./hover.js";
import {
  areaInView,
  areFloating,
  areOpened,
  describeAt,
  focusWorked,
  hasChanged,
  hasOpened,
  isAfloat,
  isAllClosed,
  liesOver,
  noteShown,
  pointOn,
  standing,
} from "./opened.js";
import { likelyOpeners, openers, tooltipOwners } from "./openers.js";
import { seal } from "./seal.js";

export const explore = {
  areaInView,
  areFloating,
  areOpened,
  describeAt,
  focusWorked,
  hasChanged,
  hasOpened,
  hoverCandidates,
  isAfloat,
  isAllClosed,
  liesOver,
  likelyOpeners,
  linksShownIn,
  moveFocusTo,
  noteShown,
  pointOn,
  openers,
  standing,
  tapOn,
  tooltipOwners,
  seal,
};
