// Node 20 cannot run TypeScript, so the benchmark is bundled first, the same way as the product.
import { join } from "node:path";
import { bundleForNode } from "../scripts/bundle.mjs";

const outdir = join(import.meta.dirname, ".cache/build");
await bundleForNode({ main: "bench/main.ts", bullmq: "bench/peers/bullmq.ts" }, outdir, [
  "playwright-core",
  "axe-core",
]);
await import(join(outdir, "main.js"));
