// Makes a fresh clone usable: installs what the lock file names, unless that is there already, and builds.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const modified = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (program, ...args) => execFileSync(program, args, { cwd: root, stdio: "inherit" });

// `npm ci` ends by running `prepare`, which is this script, so the build happens there.
const isInstalled =
  process.env.npm_command === "ci" || modified("node_modules/.package-lock.json") >= modified("package-lock.json");
if (isInstalled) run(process.execPath, "scripts/build.mjs");
else run("npm", "ci", "--global=false");
