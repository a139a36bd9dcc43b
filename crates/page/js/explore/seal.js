// While a check runs, no form is submitted and the page is not left. `preload/seal.js` and the engine stop the rest.

/** @type {[string, string][]} */
const refused = [];
/** One of `Seal` in `engine/interception.rs`. */
let sealLevel = "open";

const keepsPage = () => sealLevel !== "open" && sealLevel !== "writes";

/** @type {(event: Event, method: string, url: string) => void} */
function refuse(event, method, url) {
  event.preventDefault();
  event.stopImmediatePropagation();
  refused.push([method, url]);
}

/** @param {Event} event */
function refuseSubmission(event) {
  if (!keepsPage() || !(event.target instanceof Element)) return;
  const [method, action] = ["method", "action"].map((name) => Element.prototype.getAttribute.call(event.target, name));
  // This kind only closes its dialog.
  if (method?.toLowerCase() === "dialog") return;
  const url = URL.canParse(action ?? "", document.baseURI) ? new URL(action ?? "", document.baseURI).href : "";
  refuse(event, method?.toUpperCase() ?? "GET", url);
}

/** @param {NavigateEvent} event */
function refuseLeaving(event) {
  if (keepsPage() && !event.destination.sameDocument)
    refuse(event, event.formData ? "POST" : "GET", event.destination.url);
}

/** @param {Event} event */
function refuseNewTab(event) {
  const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
  if (keepsPage() && link?.target && link.protocol.startsWith("http")) refuse(event, "GET", link.href);
}

/**
 * Returns the method and address of all that was refused since the last call. Adding a listener twice adds it once.
 * @param {string} level
 */
export function seal(level) {
  sealLevel = level;
  addEventListener("submit", refuseSubmission, true);
  addEventListener("click", refuseNewTab, true);
  globalThis.navigation?.addEventListener("navigate", refuseLeaving);
  const hear = (/** @type {Event} */ event) => {
    if (!(event instanceof CustomEvent) || typeof event.detail !== "string") return;
    for (const [, method, url] of event.detail.toWellFormed().matchAll(/^(\S+) (.*)$/gm)) refused.push([method, url]);
  };
  addEventListener("pageglass:held", hear);
  dispatchEvent(new CustomEvent("pageglass:seal", { detail: level }));
  removeEventListener("pageglass:held", hear);
  return refused.splice(0);
}

/**
 * Asks `preload/listeners.js` about what answers a click on the element.
 * @type {(element: Element, question: "listens" | "confirms") => boolean}
 */
export const askAboutClick = (element, question) =>
  !element.dispatchEvent(new Event(`pageglass:${question}`, { cancelable: true, composed: true }));
