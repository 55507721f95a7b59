// Measures the store alone, after `npm run build`: node bench/store/run.mjs [--postgres] [--runs 1000000]
import { rmSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";

// Inside the package, so that it finds the store's threads.
const outfile = join(import.meta.dirname, "../../dist/bench-store.mjs");
const entryPoints = [join(import.meta.dirname, "main.ts")];
buildSync({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
await import(outfile).finally(() => rmSync(outfile));
