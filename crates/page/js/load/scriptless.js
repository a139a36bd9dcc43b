// In a document that may run no scripts, such as a sandboxed frame, timers never fire, even in our world.
// Our probes and axe-core wait on them, so this world gets timers made of scheduled tasks.

if (matchMedia("(scripting: none)").matches) {
  /** @type {Set<number | undefined>} */
  const armed = new Set();
  let lastId = 0;
  Object.assign(globalThis, {
    /** @type {(callback: () => void, delay?: number) => number} */
    setTimeout(callback, delay = 0) {
      const id = ++lastId;
      armed.add(id);
      scheduler.postTask(() => armed.delete(id) && callback(), { delay });
      return id;
    },
    /** @type {(id?: number) => void} */
    clearTimeout: (id) => void armed.delete(id),
  });
}
