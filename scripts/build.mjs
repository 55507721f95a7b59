// Builds dist/. With --code, only the JavaScript that runs on Node, which takes a fraction of a second.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };
import { writeDagSchema } from "./dag-schema.mjs";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");

const entries = {
  index: "src/sdk/index.ts",
  testing: "src/testing/index.ts",
  cli: "src/cli/main.ts",
  runner: "src/runner/main.ts",
  "log-writer": "src/store/sqlite/log-writer.ts",
  "search-reader": "src/store/sqlite/search-reader.ts",
};

// Chunks are named by their hashes, so old ones would pile up.
for (const name of existsSync(dist) ? readdirSync(dist) : []) {
  if (name.endsWith(".js")) rmSync(join(dist, name));
}

// One flat folder, so that any chunk finds an entry beside itself. Libraries that are only
// development dependencies are bundled in: loading them file by file is most of a command's time.
await build({
  absWorkingDir: root,
  entryPoints: Object.fromEntries(Object.entries(entries).filter(([, file]) => existsSync(join(root, file)))),
  outdir: dist,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  keepNames: true,
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter((name) => name !== "zod"),
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
if (existsSync(join(dist, "cli.js"))) chmodSync(join(dist, "cli.js"), 0o755);

if (!process.argv.includes("--code")) {
  const run = (tool, ...args) =>
    execFileSync(join(root, "node_modules/.bin", tool), args, { cwd: root, stdio: "inherit" });
  await writeDagSchema(root, join(dist, "dag.schema.json"));
  rmSync(join(dist, "types"), { recursive: true, force: true });
  run("tsc", "-p", "tsconfig.types.json");
  run("vite", "build", "web");
}
