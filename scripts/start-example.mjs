// `npm start`: runs the flights example over its 90 days, and then serves the web UI. Arguments go to `millrace start`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
let child;
let stopping = false;

async function millrace(...args) {
  const options = { cwd: join(root, "examples/flights"), stdio: "inherit" };
  child = spawn(process.execPath, [join(root, "dist/cli.js"), ...args], options);
  const [code] = await once(child, "exit");
  process.exitCode = code ?? 1;
}

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => {
    stopping = true;
    // A terminal sends Ctrl-C to the child itself, which takes a second one as "stop at once".
    if (signal === "SIGTERM" || !process.stdin.isTTY) child.kill(signal);
  });
}

await millrace("run", "flights", "-s", "2001-01-01", "-e", "2001-03-31");
// A day that failed is best looked at in the UI.
if (!stopping) await millrace("start", ...process.argv.slice(2));
