export function squeezes() {
  return [];
}
