// A form's field named "parentNode" hides that member of the form, in every world, and nothing defined on the form
// wins against it. So while our scripts run, such a field belongs to no form. In WebKit a named image, form or frame
// hides a member of the document too, and loses its name meanwhile.

import { IS_WEBKIT } from "./quirks.js";

/** @type {Set<string>} Names that are one plain word are mostly not read, or are called as `unshadowed.js` says. */
const MEMBER_NAMES = new Set(["attributes", "children", "dataset", "elements", "style"]);
for (let owner = HTMLFormElement.prototype; Object.getPrototypeOf(owner); owner = Object.getPrototypeOf(owner)) {
  for (const name of Object.getOwnPropertyNames(owner)) if (/^[a-z]+[A-Z]/.test(name)) MEMBER_NAMES.add(name);
}

const queryInElement = Element.prototype.querySelectorAll;
const queryInDocument = Document.prototype.querySelectorAll;
const fieldsOfForm = Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, "elements")?.get;
const formsOfDocument = Object.getOwnPropertyDescriptor(Document.prototype, "forms")?.get;

/** @type {WeakSet<ShadowRoot>} */
const notedRoots = new WeakSet();
/** @type {Set<WeakRef<ShadowRoot>>} */
const rootsWithForms = new Set();
/** @type {(() => void)[]} */
const reattachments = [];
/** @type {WeakSet<Node>} */
const everDetached = new WeakSet();
let runningCalls = 0;
let hasDetached = false;

/** @type {(element: Element, attribute: string, value: string | null) => void} */
function detachBy(element, attribute, value) {
  const set = (/** @type {string | null} */ text) =>
    text === null ? element.removeAttribute(attribute) : element.setAttribute(attribute, text);
  const before = element.getAttribute(attribute);
  set(value);
  reattachments.push(() => set(before));
  everDetached.add(element);
  hasDetached = true;
}

/** @param {Iterable<HTMLFormElement>} forms */
function detachFrom(forms) {
  for (const form of forms) {
    const hiding = (/** @type {Element} */ element) =>
      ["name", "id"].filter((attribute) => MEMBER_NAMES.has(element.getAttribute(attribute) ?? ""));
    for (const field of [...(fieldsOfForm?.call(form) ?? [])]) {
      if (hiding(field).length > 0) detachBy(field, "form", "");
    }
    for (const image of queryInElement.call(form, "img[name],img[id]")) {
      for (const attribute of hiding(image)) detachBy(image, attribute, null);
    }
  }
}

function unnameInDocument() {
  for (const name of Object.getOwnPropertyNames(document).filter((own) => own in Document.prototype)) {
    const named = `:is(img,form,embed,object,iframe)[name="${name}"],object[id="${name}"],img[name][id="${name}"]`;
    for (const element of queryInDocument.call(document, named)) {
      for (const attribute of ["name", "id"])
        if (element.getAttribute(attribute) === name) detachBy(element, attribute, null);
    }
  }
}

/** Does nothing between our calls. */
export function detachFields() {
  if (runningCalls === 0) return;
  // To list the names, the other engines walk the whole document.
  if (IS_WEBKIT) unnameInDocument();
  detachFrom(formsOfDocument?.call(document) ?? []);
  for (const known of rootsWithForms) {
    const root = known.deref();
    if (root) detachFrom(root.querySelectorAll("form"));
    else rootsWithForms.delete(known);
  }
}

/** Call before the page's own scripts get a turn. */
export function reattachFields() {
  for (const reattach of reattachments.splice(0).reverse()) reattach();
}

/** @param {ShadowRoot} root */
export function noteRoot(root) {
  if (notedRoots.has(root) || !root.querySelector("form")) return;
  notedRoots.add(root);
  rootsWithForms.add(new WeakRef(root));
  if (runningCalls > 0) detachFrom(root.querySelectorAll("form"));
}

/** @type {<Result>(work: () => Result) => Promise<Awaited<Result>>} */
export async function withFieldsDetached(work) {
  runningCalls++;
  detachFields();
  try {
    return await work();
  } finally {
    runningCalls--;
    reattachFields();
  }
}

// A handler of an event that we set off may submit the form.
for (const type of ["input", "change", "focus", "blur", "click", "keydown"])
  addEventListener(type, reattachFields, true);

/** @type {(records: MutationRecord[]) => MutationRecord[]} */
const pagesOwn = (records) =>
  hasDetached
    ? records.filter(
        ({ target, attributeName }) => !(everDetached.has(target) && /^(form|name|id)$/.test(`${attributeName}`)),
      )
    : records;

// No observer of ours takes that for a change of the page.
globalThis.MutationObserver = class extends MutationObserver {
  /** @param {MutationCallback} callback */
  constructor(callback) {
    super((records, observer) => {
      const own = pagesOwn(records);
      if (own.length > 0) callback(own, observer);
    });
  }

  takeRecords() {
    return pagesOwn(super.takeRecords());
  }
};
