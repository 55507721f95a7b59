// Makes a fresh clone usable: installs what the lock file names, unless that is there already, and builds.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const modified = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (program, ...args) => execFileSync(program, args, { cwd: root, stdio: "inherit" });

// npm passes --global on to the install that prepares a git clone. That puts a link to the clone in place of the
// package, and the clone is then deleted. Failing here makes npm undo it.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error(
    "npm cannot install a package that needs a build globally from a git URL. Take two steps:\n" +
      `  npm pack GIT_URL\n  npm install --global ./millrace-${process.env.npm_package_version}.tgz`,
  );
  process.exit(1);
}

// `npm ci` ends by running `prepare`, which is this script, so the build happens there.
const isInstalled =
  process.env.npm_command === "ci" || modified("node_modules/.package-lock.json") >= modified("package-lock.json");
if (isInstalled) run(process.execPath, "scripts/build.mjs");
else run("npm", "ci");
