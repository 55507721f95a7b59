import { execFileSync, spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { CLI, createProject, Running } from "../support/project.ts";
import { GATED } from "./dags.ts";

const NOISY = `import { dag } from "millrace";
export const d = dag("d");
d.task("t", () => {
  for (let line = 0; line < 20000; line++) console.log("\\x1b[31mline " + line);
  throw new Error("bad \\x1b]0;title\\x07\\x1b[2J\\x9b1A\\rvalue");
});`;

test("users' text cannot steer the terminal, and suggested commands survive a shell", async () => {
  const project = createProject({ "it's $here/d.ts": NOISY });
  const where = ["--dags", "it's $here"];
  const { stderr } = await project.run(["run", "d", "-r", "one", ...where]);
  const table = await project.ok(["tasks", "states-for-dag-run", "d", "one", ...where]);
  for (const text of [stderr, table.stdout]) {
    expect(text).toMatch(/bad .*value/);
    expect(text).not.toMatch(/(?!\n)\p{Cc}/u);
  }

  // The reader leaves after one line, with much of the log unwritten.
  const logs = /millrace (tasks logs .*)/.exec(stderr)![1];
  const script = `set -o pipefail; "$0" "$1" ${logs} 2>&1 | head -n 1`;
  const piped = execFileSync("bash", ["-c", script, process.execPath, CLI], { cwd: project.dir, env: project.env });
  expect(String(piped)).toBe("\x1b[31mline 0\n");
});

test("colours are forced by FORCE_COLOR, and NO_COLOR wins", async () => {
  const project = createProject({}, { FORCE_COLOR: "1" });
  expect((await project.ok("pools list")).stdout).toContain("\x1b[1m");
  expect((await project.ok("pools list -o plain", { env: { NO_COLOR: "1" } })).stdout).toMatch(
    /^pool\tslots\t.*\ndefault_pool\t/,
  );
  expect((await project.ok("pools list", { env: { NO_COLOR: "1" } })).stdout).not.toContain("\x1b");
});

// util-linux's `script` gives the command a real terminal.
test.runIf(process.platform === "linux")("on a terminal, a clear asks first and shows live progress", async () => {
  const project = createProject(
    { "dags/gated.ts": GATED },
    { TERM: "xterm", SHELL: "/bin/sh", NODE: process.execPath, CLI },
  );
  await project.ok("dags trigger gated");
  const line = '"$NODE" "$CLI" tasks clear gated --wait';
  const clear = new Running(spawn("script", ["-qec", line, "/dev/null"], { cwd: project.dir, env: project.env }));
  onTestFinished(() => void clear.child.kill());
  await clear.says(/Clear 3 task instances in 1 run\? \[y\/N\]/);
  clear.child.stdin!.write("y\n");
  await clear.says(/slow.*running.*█+.*1\/3 tasks/s);
  project.write("gate.open");
  expect((await clear.finished).code).toBe(0);
});
