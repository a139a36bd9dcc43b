export function overlays() {
  return [];
}
