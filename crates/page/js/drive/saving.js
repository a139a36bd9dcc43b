// Has the browser download what only this document can name.

/** @type {(url: string) => void} */
export function saveAddress(url) {
  // Outside the document, its click reaches none of the page's listeners.
  const link = document.createElement("a");
  link.href = url;
  link.download = "";
  link.click();
}
