// A form's field named "matches" hides that method of the form. The bundler has our scripts call such methods
// by the names that they get here, in our own world.

for (const { prototype } of [Element, Node, DOMTokenList]) {
  for (const name of ["matches", "closest", "contains", "animate"]) {
    const method = Object.getOwnPropertyDescriptor(prototype, name);
    if (method) Object.defineProperty(prototype, `${name}$own`, method);
  }
}
