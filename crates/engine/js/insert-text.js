// For an engine with no input method to speak through. It answers only in the frame that has the caret.
(/** @type {string} */ text) => {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  if (!document.hasFocus() || (focused && "contentWindow" in focused)) return undefined;
  document.execCommand("insertText", false, text);
  return "inserted";
};
