// While hidden states are explored, no form is submitted and the page is not left. The engine stops other requests.

import { askPage } from "../load/still.js";

let refusals = 0;

/** @param {Event} event */
function refuse(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
  refusals++;
}

/** @param {Event} event */
function refuseSubmission(event) {
  // This kind only closes its dialog.
  if (event.target instanceof Element && event.target.getAttribute("method")?.toLowerCase() !== "dialog") refuse(event);
}

/** @param {NavigateEvent} event */
function refuseLeaving(event) {
  if (!event.destination.sameDocument) refuse(event);
}

/** @param {Event} event */
function refuseNewTab(event) {
  if (
    event
      .composedPath()
      .some((node) => node instanceof HTMLAnchorElement && node.target && node.protocol.startsWith("http"))
  )
    refuse(event);
}

/** Returns how much has been refused so far. Adding a listener twice adds it once. */
export function seal() {
  askPage("seal");
  addEventListener("submit", refuseSubmission, true);
  addEventListener("click", refuseNewTab, true);
  addEventListener("pageglass:refused", refuse);
  globalThis.navigation?.addEventListener("navigate", refuseLeaving);
  return refusals;
}
