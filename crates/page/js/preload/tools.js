// Hides what frameworks add to a page in development, so that nothing measures, reaches or pictures it.
// A page without any of it is left as it is.
(() => {
  const TOOLS = [
    "nextjs-portal, next-route-announcer, script[data-nextjs-dev-overlay], #__next-build-watcher, #__next-prerender-indicator",
    "vite-error-overlay, vite-plugin-checker-error-overlay, vite-devtools-dock-embedded",
    "#webpack-dev-server-client-overlay, #react-refresh-overlay, #__parcel__error__overlay__, gatsby-fast-refresh",
    "astro-dev-toolbar, astro-dev-overlay",
    "#__vue-devtools-container__, #vue-inspector-container, #vue-tracer-overlay",
    "#nuxt-devtools-container, nuxt-devtools-inspect-panel, nuxt-error-overlay, devframes-onboard, devframes-dock-embedded",
    "#svelte-inspector-host",
    ".tsqd-parent-container, .ReactQueryDevtools, .TanStackRouterDevtools, #tanstack_devtools, [data-testid=tanstack_devtools]",
    "#react-scan-root, #__bs_notify__, #djDebug, #flDebug, .sf-toolbar, div.phpdebugbar",
  ].join();
  /** @type {CSSStyleSheet | undefined} */
  let sheet;
  const hide = () => {
    if (!sheet) {
      globalThis.pageglassTools = TOOLS;
      sheet = new CSSStyleSheet();
      sheet.replaceSync(`${TOOLS} { display: none !important }`);
    }
    if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  };
  // A form's fields shadow its methods.
  const { matches, querySelector } = Element.prototype;
  /** @type {(node: Node) => unknown} */
  const hasTool = (node) => node instanceof Element && (matches.call(node, TOOLS) || querySelector.call(node, TOOLS));
  const look = () => document.documentElement && hasTool(document.documentElement) && hide();
  const observer = new MutationObserver((records) => {
    // The page may have put its own list of sheets in place of ours.
    if (sheet) hide();
    else if (records.length > 50) look();
    else if (records.some(({ addedNodes }) => [...addedNodes].some(hasTool))) hide();
  });
  // A sandbox would log each call of it as a script that it refused.
  if (!matchMedia("(scripting: none)").matches) observer.observe(document, { subtree: true, childList: true });
  look();
})();
