// Runs in our own world where the protocol tells neither which errors are rejections nor how the history changes.
(/** @type {(message: string) => void} */ send) => {
  /** @type {(kind: string, facts: object) => void} */
  const tell = (kind, facts) => send(JSON.stringify({ kind, ...facts }));

  /** @type {WeakMap<object, number>} */
  const ids = new WeakMap();
  let lastId = 0;
  addEventListener("unhandledrejection", (event) => {
    if (!event.isTrusted) return;
    const [{ promise, reason }, id] = [event, ++lastId];
    ids.set(promise, id);
    setTimeout(() => event.defaultPrevented && tell("handled", { id }));
    const isError = typeof reason?.message === "string" && typeof reason.stack === "string";
    const facts = isError
      ? { text: `${reason.name}: ${reason.message}`, message: reason.message, stack: reason.stack }
      : { text: typeof reason === "object" ? JSON.stringify(reason) : String(reason) };
    tell("rejected", { id, ...facts });
  });
  addEventListener("rejectionhandled", ({ promise }) => tell("handled", { id: ids.get(promise) }));

  /** @type {(how: string | null | undefined) => void} */
  const tellMove = (how) => {
    if (how) tell("moved", { how, url: location.href, title: document.title, key: navigation.currentEntry?.key });
  };
  if (globalThis.navigation) {
    tellMove(navigation.activation?.navigationType);
    navigation.addEventListener("currententrychange", ({ navigationType }) => tellMove(navigationType));
  }
  addEventListener("DOMContentLoaded", () => tell("titled", { title: document.title }));
};
