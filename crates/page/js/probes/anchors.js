export function anchors() {
  return [];
}
