// In a driven page's own world: notes deeds that leave no mark in the DOM, and answers through DOM events.
(() => {
  const { apply } = Reflect;
  const { preventDefault } = Event.prototype;
  /** @type {Record<string, boolean>} */
  let done = Object.create(null);

  /** @type {(deed: string, owner: any, names: string[]) => void} */
  const watch = (deed, owner, names) => {
    for (const name of owner ? names : []) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          done[deed] = true;
          return apply(original, self, args);
        },
      });
    }
  };

  watch("storage", Storage.prototype, ["setItem", "removeItem", "clear"]);
  watch("storage", IDBObjectStore.prototype, ["add", "put", "delete", "clear"]);
  watch("clipboard", globalThis.Clipboard?.prototype, ["write", "writeText"]);
  watch("socket", WebSocket.prototype, ["send"]);
  watch("media", HTMLMediaElement.prototype, ["play", "pause"]);
  watch("canvas", CanvasRenderingContext2D.prototype, ["clearRect", "fillRect", "fill", "stroke", "drawImage"]);
  for (const context of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
    watch("canvas", context?.prototype, ["clear"]);
  }
  addEventListener("copy", () => (done.clipboard = true), true);
  addEventListener("beforeprint", () => (done.print = true), true);

  addEventListener("pageglass:forget", () => (done = Object.create(null)));
  for (const deed of ["storage", "clipboard", "socket", "media", "print", "canvas"]) {
    addEventListener(`pageglass:${deed}`, (event) => done[deed] && apply(preventDefault, event, []));
  }
})();
