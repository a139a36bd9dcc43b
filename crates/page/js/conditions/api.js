// What Rust calls to put the page under other conditions.

import { askPage } from "../load/still.js";

export const conditions = { asksForScheme: () => askPage("scheme") };
