// What `preload/habits.js` has noted in the page's own world.

import { askPage } from "../load/still.js";

/** @import { Habit, StackFrame } from "../artifacts.js" */

/** @type {(stack: string) => StackFrame[]} */
const framesIn = (stack) =>
  [...stack.matchAll(/^\s*(?:at )?(?:(.*?)(?: \(|@))?(https?:\/\/\S+):(\d{1,9}):(\d{1,9})\)?$/gm)].map(
    ([, name, url, line, column]) => ({ function: name ?? "", url, line: Number(line), column: Number(column) }),
  );

/** @type {(question: string) => any[]} */
export function askForList(question) {
  let told = "[]";
  const hear = (/** @type {Event} */ event) => {
    if (event instanceof CustomEvent && typeof event.detail === "string") told = event.detail;
  };
  addEventListener("pageglass:told", hear);
  askPage(question);
  removeEventListener("pageglass:told", hear);
  const list = JSON.parse(told);
  // The page can send that event too.
  return Array.isArray(list) ? list : [];
}

/** @type {() => Habit[]} */
export const habits = () => askForList("habits").map((habit) => ({ ...habit, stack: framesIn(habit.stack) }));
