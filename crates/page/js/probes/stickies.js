export function stickies() {
  return [];
}
