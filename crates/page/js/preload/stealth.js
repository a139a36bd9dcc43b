// Under --stealth, in the page's own world: mends what gives a headless, automated Chromium away.
(() => {
  const { apply, defineProperty } = Reflect;

  /**
   * A proxy of a native function still prints as native code.
   * @type {(owner: object, name: string, answer: (original: () => any, self: any, given: any[]) => unknown) => void}
   */
  const mend = (owner, name, answer) => {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    const part = property?.get ? "get" : "value";
    if (!property?.[part]) return;
    const mended = new Proxy(property[part], {
      apply: (native, self, given) => answer(() => apply(native, self, given), self, given),
    });
    defineProperty(owner, name, { ...property, [part]: mended });
  };

  /** @type {(type: { prototype: object }, fields: object) => any} */
  const instanceOf = (type, fields) => Object.create(type.prototype, Object.getOwnPropertyDescriptors(fields));

  /** @type {(type: { prototype: object }, items: any[], key: string, fields?: object) => any} */
  const listOf = (type, items, key, fields) =>
    instanceOf(type, {
      ...items,
      ...fields,
      length: items.length,
      item: (/** @type {number} */ index) => items[index] ?? null,
      namedItem: (/** @type {string} */ name) => items.find((item) => item[key] === name) ?? null,
    });

  if (navigator.webdriver) mend(Navigator.prototype, "webdriver", () => false);

  if (navigator.plugins.length === 0) {
    // The fixed lists that the HTML standard gives a browser with a PDF viewer.
    const description = "Portable Document Format";
    const types = ["application/pdf", "text/pdf"].map((type) =>
      instanceOf(MimeType, { type, description, suffixes: "pdf" }),
    );
    const viewers = ["", "Chrome ", "Chromium ", "Microsoft Edge "].map((maker) => `${maker}PDF Viewer`);
    const plugins = [...viewers, "WebKit built-in PDF"].map((name) =>
      listOf(Plugin, types, "type", { name, description, filename: "internal-pdf-viewer" }),
    );
    for (const type of types) defineProperty(type, "enabledPlugin", { value: plugins[0] });
    const pluginList = listOf(PluginArray, plugins, "name", { refresh() {} });
    const typeList = listOf(MimeTypeArray, types, "type");
    mend(Navigator.prototype, "plugins", () => pluginList);
    mend(Navigator.prototype, "mimeTypes", () => typeList);
    mend(Navigator.prototype, "pdfViewerEnabled", () => true);
  }

  const chrome = Reflect.get(globalThis, "chrome") ?? {
    app: { isInstalled: false },
    csi: () => ({}),
    loadTimes: () => ({}),
  };
  chrome.runtime ??= {};
  Reflect.set(globalThis, "chrome", chrome);

  // Headless, notifications are denied while the permission still says that it would ask.
  if (isSecureContext && globalThis.Notification?.permission === "denied") {
    mend(Notification, "permission", () => "default");
    const asked = new WeakSet();
    mend(Permissions.prototype, "query", async (original, _, [wanted]) => {
      const status = await original();
      if (wanted.name === "notifications") asked.add(status);
      return status;
    });
    mend(PermissionStatus.prototype, "state", (original, status) =>
      asked.has(status) && original() === "denied" ? "prompt" : original(),
    );
  }

  /** By the constants of WEBGL_debug_renderer_info. */
  const graphics = new Map([
    [0x9245, "Google Inc. (Intel)"],
    [0x9246, "ANGLE (Intel, Intel(R) UHD Graphics 630, OpenGL 4.6)"],
  ]);
  for (const type of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext].filter(Boolean)) {
    mend(type.prototype, "getParameter", (original, _, [name]) => graphics.get(name) ?? original());
  }
})();
