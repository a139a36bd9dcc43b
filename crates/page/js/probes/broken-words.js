export function brokenWords() {
  return [];
}
