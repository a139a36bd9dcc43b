// What `preload/habits.js` has noted in the page's own world.

/** @import { Habit, StackFrame } from "../artifacts.js" */

/** @type {(stack: string) => StackFrame[]} */
const framesIn = (stack) =>
  [
    ...stack.matchAll(/^\s*(?:at )?(?:(.*?)(?: \(|@))?((?:https?|webpack-internal):\/\/\S+):(\d{1,9}):(\d{1,9})\)?$/gm),
  ].map(([, name, url, line, column]) => ({ function: name ?? "", url, line: Number(line), column: Number(column) }));

/** @type {(question: string, about?: EventTarget) => any[]} */
export function askForList(question, about = window) {
  let told = "[]";
  const hear = (/** @type {Event} */ event) => {
    if (event instanceof CustomEvent && typeof event.detail === "string") told = event.detail;
  };
  addEventListener("pageglass:told", hear);
  dispatchEvent.call(about, new Event(`pageglass:${question}`, { composed: true }));
  removeEventListener("pageglass:told", hear);
  const list = JSON.parse(told);
  // The page can send that event too.
  return Array.isArray(list) ? list : [];
}

/** @type {() => Habit[]} */
export const habits = () => askForList("habits").map((habit) => ({ ...habit, stack: framesIn(habit.stack) }));
