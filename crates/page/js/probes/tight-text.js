export function tightText() {
  return [];
}
