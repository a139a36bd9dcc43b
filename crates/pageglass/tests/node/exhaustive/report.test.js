import { test } from "node:test";
import { assertOwnReportIsSound } from "../own-report.js";
import { PATIENCE } from "../support.js";

test("pageglass finds no warning in its own report at any width, under --full", PATIENCE, (t) =>
  assertOwnReportIsSound(t, { ofDemo: [], ofReport: ["--full"] }),
);
