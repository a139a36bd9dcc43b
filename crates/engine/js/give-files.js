// For an engine that cannot fill a file input itself. Each file comes as its name, its type and its bytes in base64.
(/** @type {HTMLInputElement} */ input, /** @type {string[][]} */ files) => {
  const chosen = new DataTransfer();
  for (const [name, type, encoded] of files) {
    const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    chosen.items.add(new File([bytes], name, { type }));
  }
  input.files = chosen.files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
};
