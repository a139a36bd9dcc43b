// Runs what Rust asks for. Every answer is JSON text.

import { withFieldsDetached } from "./clobbering.js";
import { fetchClosedRoots } from "./closed-roots.js";
import { noteOwnWork } from "./own-work.js";
import { forgetScenes } from "./scene.js";

/** A batch starts no more of its work after this long, so that it ends within the engine's deadline for one call. */
const LONGEST_BATCH_MS = 5000;

/** @type {(work: () => unknown) => Promise<string>} */
export async function run(work) {
  const start = performance.now();
  if (fetchClosedRoots()) forgetScenes();
  const answer = withFieldsDetached(work);
  noteOwnWork(start);
  return JSON.stringify((await answer) ?? null);
}

/**
 * Its message, and the function that threw it. Only V8 starts a stack with the message.
 * @type {(error: unknown) => string}
 */
function thrownText(error) {
  const stack = error instanceof Error ? (error.stack ?? "").replace(String(error), "") : "";
  return `${error} ${stack.trim().split("\n")[0]}`.trim();
}

/**
 * In order. One that throws costs only its own answer. Rust asks again for those that were not started.
 * Answers go into the list as they are: as strings they would be escaped once more, and some have megabytes.
 * @type {(works: (() => unknown)[]) => Promise<string>}
 */
export async function runBatch(works) {
  const [answers, begun] = [/** @type {string[]} */ ([]), performance.now()];
  for (const work of works) {
    const start = performance.now();
    const answer = await run(work).then(
      (json) => `{"json":${json}}`,
      (error) => JSON.stringify({ thrown: thrownText(error) }),
    );
    answers.push(`{"ms":${performance.now() - start},"answer":${answer}}`);
    if (performance.now() - begun > LONGEST_BATCH_MS) break;
  }
  return `[${answers.join()}]`;
}
