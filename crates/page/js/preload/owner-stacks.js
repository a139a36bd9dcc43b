// Called in the page's own world, on every error that its scripts can still reach.
// In development React makes one for each tag. Until its stack is read, it holds the closures of that render.
(/** @type {Error[]} */ errors) =>
  errors.filter(
    // A getter, as on the prototype of DOMException, may throw.
    (error) => Object.getOwnPropertyDescriptor(error, "message")?.value === "react-stack-top-frame" && error.stack,
  ).length;
