// What a server says of a build error or an exception, in an overlay or on a debug page.

import { tidy } from "../core/tree.js";

/**
 * @typedef {object} Fault
 * @property {string} framework
 * @property {string} text Its message.
 * @property {string} detail Its places, code frame and stack, as they were printed.
 *
 * @typedef {object} Signs What Rust knows of the load.
 * @property {string | null} server The dev server's name.
 * @property {boolean} has_failed The document came with a 5xx.
 * @property {boolean} can_repeat Asking for the document again writes nothing.
 * @property {string[]} modules The scripts and sheets that came with a 500.
 */

const MAX_DETAIL = 30000;
const POLL_MS = 50;
const NEXT_PATIENCE_MS = 12000;
/** For the server to map a stack, which it cannot always do. */
const FRAME_PATIENCE_MS = 4000;
/** Astro sends its error 200 ms after the answer. */
const SOCKET_PATIENCE_MS = 900;
const FETCH_PATIENCE_MS = 10000;

/** @type {(root: ParentNode | null | undefined, selector: string) => string} */
const textIn = (root, selector) => root?.querySelector(selector)?.textContent ?? "";

/** @type {(framework: string, message: string, ...details: unknown[]) => Fault | null} */
function fault(framework, message, ...details) {
  // Tailwind blames the first line for whatever it refuses, and Turbopack has only its own words before that.
  const [, sheet, refusal] = /tailwindcss: (\S+?):1:1: (.*)/.exec([message, ...details].join("\n")) ?? [];
  if (refusal) return { framework, text: tidy(refusal, 300), detail: sheet };
  // The code frame and the stack follow the message.
  const [words] = message.trim().split(/\n\s*(?:at |[╭╷]|,-\[|>? *\d+ +[|│]|https?:\/\/\S+\s*$)/);
  const detail = [...details.slice(0, 1), message, ...details.slice(1)].filter(Boolean).join("\n");
  const text = tidy(
    words.replace(/^Transform failed with \d+ errors?:|^(Error: +)?[x×] |\(The stacktrace appears[^)]*\)/g, ""),
    300,
  );
  return text ? { framework, text, detail: detail.slice(0, MAX_DETAIL).toWellFormed() } : null;
}

/** @type {<T>(patience: number, read: () => T) => Promise<T>} */
async function awaited(patience, read) {
  const deadline = performance.now() + patience;
  while (!read() && performance.now() < deadline) await new Promise((wake) => setTimeout(wake, POLL_MS));
  return read();
}

/** @type {(url: string, accept: string) => Promise<string>} */
const bodyOf = (url, accept) =>
  fetch(url, { headers: { accept }, cache: "no-store", signal: AbortSignal.timeout(FETCH_PATIENCE_MS) })
    .then((response) => (response.status >= 500 ? response.text() : ""))
    .catch(() => "");

/** @type {(json: string | undefined) => any} */
function parsed(json) {
  try {
    return JSON.parse(json ?? "");
  } catch {
    return null;
  }
}

/** @type {(selector: string) => Element | undefined} */
const inNext = (selector) =>
  [...document.querySelectorAll("nextjs-portal")]
    .map(({ shadowRoot }) => shadowRoot?.querySelector(selector))
    .find((found) => found !== null);

const NEXT_LABEL = "#nextjs__container_errors_label, #nextjs__container_build_error_label";
const NEXT_FRAME = "[data-nextjs-codeframe], [data-nextjs-terminal]";

/**
 * Its overlay also lists what the page's scripts logged and threw, which has rules of its own.
 * @type {(hasFailed: boolean) => Promise<Fault | null>}
 */
async function ofNext(hasFailed) {
  const isDown = hasFailed || document.documentElement.id === "__next_error__";
  if (!hasFailed && !inNext("[data-nextjs-dialog], [data-next-badge][data-error=true]")) return null;
  for (let turns = 0; turns < 10; turns++) {
    const patience = hasFailed && turns === 0 ? NEXT_PATIENCE_MS : FRAME_PATIENCE_MS;
    const label = (await awaited(patience, () => inNext(NEXT_LABEL)))?.textContent ?? "";
    const isOnServer = /server/i.test(inNext("[data-nextjs-environment-name-label]")?.textContent ?? "");
    if (/build|compile|server error/i.test(label) || (/runtime/i.test(label) && (isOnServer || isDown))) {
      const frame = await awaited(FRAME_PATIENCE_MS, () => inNext(NEXT_FRAME));
      const dialog = inNext("[data-nextjs-dialog]");
      const lines = [...(frame?.querySelectorAll(".code-frame-lines > div") ?? [])].map((line) => line.textContent);
      const code = lines.join("\n") || textIn(frame, "pre") || frame?.textContent;
      const calls = [...(dialog?.querySelectorAll(".call-stack-frame-file") ?? [])].map((call) => call.textContent);
      const kind = label.match(/^Runtime (\w+Error)$/)?.[1];
      const message = textIn(dialog, "#nextjs__container_errors_desc") || code || label;
      const place = textIn(frame, "[data-text], [role=link]");
      return fault("Next.js", kind ? `${kind}: ${message}` : message, place, code, ...calls);
    }
    const [onward, index] = [inNext("[data-nextjs-dialog-error-next]"), "[data-nextjs-dialog-error-index]"];
    if (!(onward instanceof HTMLButtonElement) || onward.disabled) break;
    const shown = inNext(index)?.textContent;
    onward.click();
    if (!(await awaited(FRAME_PATIENCE_MS, () => inNext(index)?.textContent !== shown))) break;
  }
  return null;
}

/** Astro has a layout of its own in Vite's element. */
function ofViteOverlay() {
  const root = document.querySelector("vite-error-overlay")?.shadowRoot;
  if (!root?.querySelector("#message-content")) {
    const details = [".file", ".frame", ".stack"].map((part) => textIn(root, part));
    return fault("Vite", textIn(root, ".message-body") || textIn(root, ".message"), ...details);
  }
  const [name, place] = [textIn(root, "#name"), textIn(root, "#code h2")];
  const [line, code] = [place.match(/:(\d+)/)?.[1], textIn(root, ".error-line")];
  const message = [name, textIn(root, "#message-content")].filter(Boolean).join(": ");
  return fault("Astro", message, place, line && code && `${line} | ${code}`, textIn(root, "#stack-content"));
}

/**
 * The answer holds the error, whether or not the overlay is on.
 * @type {(url: string) => Promise<Fault | null>}
 */
async function ofViteModule(url) {
  const body = await bodyOf(url, "*/*");
  const error = parsed(body.match(/(?:const error = |new ErrorOverlay\()(\{.*\})/)?.[1]);
  if (typeof error?.message !== "string") return null;
  const file = `${error.loc?.file ?? error.id ?? ""}`.split("?")[0];
  return fault("Vite", error.message, error.loc ? `${file}:${error.loc.line}` : "", error.frame, file);
}

/**
 * Vite sends an error to every open page, or keeps it for the next one, so the overlay may be about another route.
 * Only one that comes twice in answer to this address is about this one.
 */
async function ofViteDocument() {
  /** @type {(Fault | null)[]} */
  const readings = [];
  while (readings.length < 4) {
    for (const overlay of document.querySelectorAll("vite-error-overlay")) overlay.remove();
    await bodyOf(location.href, "text/html");
    const reading = await awaited(SOCKET_PATIENCE_MS, ofViteOverlay);
    if (readings.some((earlier) => earlier?.detail === reading?.detail)) return reading;
    readings.push(reading);
  }
  return null;
}

/** Only what the app lets out: an exception that it did not expect is in the server's log alone. */
function ofSvelteKit() {
  const start = [...document.scripts].find(({ text }) => text.includes("kit.start("));
  const message = parsed(start?.text.match(/error: \{message:("(?:[^"\\]|\\.)*")/)?.[1]);
  return typeof message === "string" && message !== "Internal Error" ? fault("SvelteKit", message) : null;
}

async function ofNuxt() {
  const error = parsed(await bodyOf(location.href, "application/json"));
  if (typeof error?.message !== "string") return null;
  return fault(
    "Nuxt",
    error.message,
    "",
    [error.stack]
      .flat()
      .join("\n")
      .replace(/<[^>]*>/g, ""),
  );
}

const OVERLAYS = [
  ["webpack", "#webpack-dev-server-client-overlay, #react-refresh-overlay"],
  ["Parcel", "#__parcel__error__overlay__"],
];

function ofOtherOverlay() {
  for (const [framework, selector] of OVERLAYS) {
    const host = document.querySelector(selector);
    const inside = host instanceof HTMLIFrameElement ? host.contentDocument?.body : host;
    const blocks = [...(inside?.querySelectorAll("div, h1, h2, h3, h4, p, pre") ?? [])];
    const texts = blocks.filter((block) => !block.querySelector("div, p, pre")).map((block) => block.textContent);
    const text = texts.join("\n").trim() || (inside?.textContent ?? "");
    // It shows warnings too, over a page that works.
    if (text && (text.includes("ERROR") || !text.includes("WARNING"))) return fault(framework, text);
  }
  return null;
}

/** Each is known by its trace. The message's parts are joined. */
const DEBUG_PAGES = [
  { framework: "Django", trace: "#traceback_area", message: ["#summary h1", "#summary .exception_value"] },
  { framework: "Flask", trace: ".debugger .plain textarea", message: [".debugger .errormsg"] },
  { framework: "Rails", trace: "[id^=Application-Trace]", message: ["header h1", ".message"] },
];

function ofDebugPage() {
  for (const { framework, trace, message } of DEBUG_PAGES) {
    const parts = message.map((part) => tidy(textIn(document, part), 300).replace(/ at \/\S*$/, ""));
    if (document.querySelector(trace)) return fault(framework, parts.join(": "), "", textIn(document, trace));
  }
  // Express, PHP and others print the error and then its stack.
  // biome-ignore lint/performance/useDomNodeTextContent: its line breaks are tags.
  const text = (document.body?.innerText ?? "").slice(0, MAX_DETAIL).replaceAll("\u00a0", " ");
  const start = text.search(/^.{0,80}(error|exception)\b.{0,40}: /im);
  const hasStack = /\.\w{1,6}(:\d+|:line \d+| on line \d+|"?, line \d+)/.test(text);
  return start >= 0 && hasStack ? fault("the server", text.slice(start).split("\n")[0], "", text) : null;
}

/** Whether `serverFault` may find one, on a page of no known dev server that answered well. */
export const hasErrorOverlay = () =>
  document.querySelector(["nextjs-portal, vite-error-overlay", ...OVERLAYS.map(([, host]) => host)].join()) !== null;

/** @type {(signs: Signs) => Promise<Fault | null>} */
export async function serverFault({ server, has_failed: hasFailed, can_repeat: canRepeat, modules }) {
  if (server === "Next.js" || inNext("*")) return ofNext(hasFailed);
  if (server !== "Vite" && server !== "Nuxt") {
    return ofViteOverlay() ?? ofOtherOverlay() ?? (hasFailed ? ofDebugPage() : null);
  }
  if (hasFailed && !canRepeat) return ofDebugPage() ?? ofViteOverlay();
  if (hasFailed) {
    return (server === "Nuxt" ? await ofNuxt() : ofDebugPage()) ?? (await ofViteDocument()) ?? ofSvelteKit();
  }
  // Astro has answered 200 by the time that a component throws, and then only stops.
  if (modules.length === 0) return canRepeat && document.querySelector("vite-error-overlay") ? ofViteDocument() : null;
  return (await ofViteModule(modules[0])) ?? awaited(SOCKET_PATIENCE_MS, ofViteOverlay);
}
