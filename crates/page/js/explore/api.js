// What Rust calls to open hidden states.

import {
  areaInView,
  areOpened,
  describeAt,
  focusWorked,
  hasOpened,
  isAllClosed,
  noteShown,
  pointOn,
} from "./opened.js";
import { openers, tooltipOwners } from "./openers.js";
import { seal } from "./seal.js";

export const explore = {
  areaInView,
  areOpened,
  describeAt,
  focusWorked,
  hasOpened,
  isAllClosed,
  noteShown,
  pointOn,
  openers,
  tooltipOwners,
  seal,
};
