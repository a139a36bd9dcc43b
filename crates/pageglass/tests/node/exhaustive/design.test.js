import { test } from "node:test";
import { assertEachIsFound, PLANTED } from "../planted-design.js";
import { PATIENCE } from "../support.js";

test("each of 13 planted differences gives exactly its own finding, with its line", PATIENCE, (t) =>
  assertEachIsFound(t, PLANTED),
);
