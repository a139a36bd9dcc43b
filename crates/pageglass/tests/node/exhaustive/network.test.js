import { test } from "node:test";
import { assertTrustsOnlyLoopback } from "../network.js";
import { PATIENCE } from "../support.js";

test("firefox takes any certificate on loopback, and elsewhere under --insecure", PATIENCE, (t) =>
  assertTrustsOnlyLoopback(t, "firefox"),
);
