// In an audited page's own world. A dev server tells every open page to reload when it has compiled for any one of
// them. Once the checks have begun, this page does not hear that.
(() => {
  const NEWS = /^\{"(type|action)":"(full-reload|update|reloadPage|serverComponentChanges|serverOnlyChanges|built)"/;
  let isChecked = false;
  addEventListener("pageglass:seal", (event) => (isChecked = /** @type {CustomEvent} */ (event).detail !== "open"));
  window.WebSocket = new Proxy(WebSocket, {
    construct(original, args, target) {
      const socket = Reflect.construct(original, args, target);
      if (args[1] === "vite-hmr" || /\/_next\/(webpack-)?hmr/.test(socket.url)) {
        socket.addEventListener("message", (/** @type {MessageEvent} */ event) => {
          if (isChecked && typeof event.data === "string" && NEWS.test(event.data)) event.stopImmediatePropagation();
        });
      }
      return socket;
    },
  });
  WebSocket.prototype.constructor = WebSocket;
})();
