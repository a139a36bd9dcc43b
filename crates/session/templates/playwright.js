// What an exported test may need beside its steps. Each paragraph is copied into a test that calls it.
/// <reference types="node" />

/** @type {(name: string) => string} */
export function secret(name) {
  const value = process.env[name];
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/**
 * Follows a selector through frames and shadow roots.
 * @type {(scope: any, first: string, ...rest: string[]) => Promise<import("@playwright/test").Locator>}
 */
export async function across(scope, first, ...rest) {
  let found = scope.locator(first);
  for (const selector of rest) {
    const isFrame = await found.evaluate((/** @type {Element} */ element) => element.matches("iframe,frame"));
    found = (isFrame ? found.contentFrame() : found).locator(selector);
  }
  return found;
}

/** @type {(field: import("@playwright/test").Locator, value: string) => Promise<unknown>} */
export async function setField(field, value) {
  const type = await field.evaluate((/** @type {HTMLInputElement} */ element) => element.type ?? "");
  if (type.startsWith("select")) return field.selectOption(value);
  if (type === "checkbox" || type === "radio") return field.setChecked(/^(true|on|yes|1|checked)$/i.test(value));
  return field.fill(value);
}

/** @type {(target: import("@playwright/test").Locator, files: string[]) => Promise<void>} */
export async function upload(target, files) {
  if (await target.evaluate((element) => element.matches("input[type=file]"))) return target.setInputFiles(files);
  const [chooser] = await Promise.all([target.page().waitForEvent("filechooser"), target.click()]);
  await chooser.setFiles(files);
}
