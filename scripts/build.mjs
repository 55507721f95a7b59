// Builds dist/. With --code, only the JavaScript that runs on Node, which takes a fraction of a second.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundleDist } from "./bundle-dist.mjs";
import { writeDagSchema } from "./dag-schema.mjs";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");

const libraries = { index: "src/sdk/index.ts", testing: "src/testing/index.ts" };
const programs = {
  cli: "src/cli/main.ts",
  runner: "src/runner/main.ts",
  "log-writer": "src/store/sqlite/log-writer.ts",
  "search-reader": "src/store/sqlite/search-reader.ts",
};

// Chunks are named by their hashes, so old ones would pile up.
for (const name of existsSync(dist) ? readdirSync(dist) : []) {
  if (/\.c?js$/.test(name)) rmSync(join(dist, name));
}

await bundleDist({ libraries, programs }, dist);
chmodSync(join(dist, "cli.js"), 0o755);

if (!process.argv.includes("--code")) {
  const run = (tool, ...args) =>
    execFileSync(join(root, "node_modules/.bin", tool), args, { cwd: root, stdio: "inherit" });
  await writeDagSchema(root, join(dist, "dag.schema.json"));
  rmSync(join(dist, "types"), { recursive: true, force: true });
  run("tsc", "-p", "tsconfig.types.json");
  run("vite", "build", "web");
}
