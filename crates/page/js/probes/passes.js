export function passes() {
  return [];
}
