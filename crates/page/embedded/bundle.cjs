// For build.rs: `node bundle.cjs NODE_MODULES ENTRY OUTPUT`.

const { resolve } = require("node:path");

const [modules, entry, outfile] = process.argv.slice(2);

require(resolve(modules, "esbuild")).buildSync({
  entryPoints: [entry],
  outfile,
  bundle: true,
  format: "iife",
  // Nothing is lowered or minified, so what runs is what `tsc` checks, in strict mode as modules are.
  target: "esnext",
  tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
});
