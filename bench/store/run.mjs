// Measures the store alone: node bench/store/run.mjs [--postgres] [--runs 1000000] [--home FOLDER_TO_KEEP]
import { join } from "node:path";
import { buildSync } from "esbuild";

const outfile = join(import.meta.dirname, "../../node_modules/.cache/millrace/bench-store.mjs");
const entryPoints = [join(import.meta.dirname, "main.ts")];
buildSync({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
await import(outfile);
