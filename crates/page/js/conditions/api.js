// What Rust calls to put the page under other conditions.

import { finishTransitions } from "../load/still.js";
import { darkMode } from "./dark.js";
import { followResizes } from "./resizes.js";
import { wasReshaped } from "./sizes.js";
import { listSwitches, readSwitches, scriptSources } from "./switches.js";
import { addRules, endVariation, setFocused, vary } from "./variation.js";

export const conditions = {
  addRules,
  darkMode,
  endVariation,
  finishTransitions,
  followResizes,
  listSwitches,
  readSwitches,
  scriptSources,
  setFocused,
  vary,
  wasReshaped,
};
