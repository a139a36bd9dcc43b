// Runs in the page's own world, unbundled, where Storybook keeps how far a story has come.
(() => {
  const preview = Reflect.get(window, "__STORYBOOK_PREVIEW__");
  const channel = Reflect.get(window, "__STORYBOOK_ADDONS_CHANNEL__");
  const shows = (/** @type {string} */ mode) => document.body?.classList.contains(`sb-show-${mode}`);
  const brief = (/** @type {unknown} */ text) => String(text ?? "").slice(0, 1000);

  if (shows("errordisplay")) return { threw: brief(document.getElementById("error-message")?.textContent) };
  if (shows("nopreview")) return "no_preview";
  const thrown = channel?.last?.("playFunctionThrewException")?.[0];
  if (thrown) return { threw: `in its play function, ${brief(thrown.message)}` };
  const phase = preview?.currentRender?.phase;
  if (phase === "playing") return "playing";
  if (shows("preparing-story") || ["preparing", "loading", "beforeEach", "rendering"].includes(phase))
    return "preparing";
  const hasContent = document.querySelector("#storybook-root,#root")?.hasChildNodes();
  if (shows("main") || hasContent || !document.querySelector(".sb-wrapper")) return "shown";
  return preview ? "preparing" : "not_started";
})();
