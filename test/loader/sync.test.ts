import { EventEmitter, once } from "node:events";
import { renameSync, symlinkSync, utimesSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { findDagFiles } from "../../src/loader/find-files.ts";
import { watchFolder } from "../../src/loader/watch-folder.ts";
import { importErrors, problemsOf } from "../../src/operations/dags.ts";
import { dagFile, openDagFolder } from "../support/dag-folder.ts";
import { createProject } from "../support/project.ts";

test("tests, hidden names and what .millraceignore lists are not found", async () => {
  const found = ["a.ts", "b.mts", "c.js", "d.mjs", "e.dag.yaml", "team/f.dag.yml", "team/old_keep.ts"];
  const passed = [
    "a.test.ts",
    "a.d.ts",
    "_lib.ts",
    ".x.ts",
    "_lib/x.ts",
    "node_modules/p/x.js",
    "x.yaml",
    "old_x.ts",
    "drafts/x.ts",
    "team/old_y.ts",
  ];
  const folder = await openDagFolder({
    ...Object.fromEntries([...found, ...passed].map((file) => [file, ""])),
    ".millraceignore": "\uFEFFold_*\r\n# a comment\r\ndrafts/\r\n",
    "team/.millraceignore": "!old_keep.ts",
  });
  symlinkSync(folder.path(""), folder.path("team/loop"));
  symlinkSync(folder.path("nowhere"), folder.path("dangling.ts"));
  expect((await findDagFiles(folder.path(""))).files).toEqual(found);
});

test("only the files that a change bears on are loaded again", async () => {
  const folder = await openDagFolder({
    "a.ts": dagFile("a", "n", 'import { n } from "./_n.ts";'),
    "b.ts": dagFile("b"),
    "_n.ts": "export const n = 1;",
  });
  expect(await folder.sync()).toEqual(["a.ts", "b.ts"]);
  expect(await folder.sync()).toEqual([]);
  utimesSync(folder.path("b.ts"), 1, 1);
  expect(await folder.sync({ "_n.ts": "export const n = 1;" })).toEqual([]);

  const before = await folder.version("a");
  expect(await folder.sync({ "_n.ts": "export const n = 2;" })).toEqual(["a.ts"]);
  expect([await folder.run("a", "t", { bundle: before.bundle }), await folder.run("a")]).toEqual([1, 2]);
  await folder.sync({ "_n.ts": "export const n = 1;" });
  expect((await folder.version("a")).id).toBe(before.id);

  expect(await folder.sync({ ".millraceignore": "b.ts" })).toEqual([]);
  expect(await folder.dagIds()).toEqual(["a"]);
  renameSync(folder.path("a.ts"), folder.path("moved.ts"));
  await folder.sync();
  expect([await folder.dagIds(), await folder.problems()]).toEqual([["a"], []]);
});

test("a file that reads the environment is loaded again when that changes", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = await openDagFolder({
    "a.ts": dagFile("a", "1", "console.log(process.env.STAGE);"),
    "b.ts": dagFile("b"),
  });
  await folder.sync();
  vi.stubEnv("STAGE", "prod");
  expect(await folder.sync({}, { ignoreEnv: true })).toEqual([]);
  expect(await folder.sync()).toEqual(["a.ts"]);
});

test("each way for a file to fail names its place, and the other files load", async () => {
  const folder = await openDagFolder({
    "good.ts": dagFile("good"),
    "syntax.ts": "const a = 1;\nconst é = ;",
    "throws.ts": 'import "./_helper.ts";',
    "_helper.ts": '\n\nthrow new TypeError("no config");',
    "exits.ts": "\nprocess.exit(0);",
    "killed.ts": 'process.kill(process.pid, "SIGKILL");',
    "stuck.ts": "await new Promise(() => {});",
    "text.ts": 'throw "plain";',
    "no-file.ts": 'import "./missing.ts";',
    "no-package.ts": '\nimport pad from "not-installed"; pad();',
    "no-export.ts": 'import { dga } from "millrace"; dga();',
  });
  await folder.sync();
  expect(await folder.dagIds()).toEqual(["good"]);
  expect(await folder.problems()).toMatchInlineSnapshot(`
    [
      "exits.ts:2:9  process.exit(0) was called before there was a result. This happened while the file was loading: mend it, move that work into a task, or list a file that is no DAG in .millraceignore.",
      "killed.ts  The process was killed by SIGKILL before it gave a result. The system does that to a process when memory runs out. This happened while the file was loading: mend it, move that work into a task, or list a file that is no DAG in .millraceignore.",
      "no-export.ts:1:21  "millrace" has no export named "dga". Did you mean "dag"?",
      "no-file.ts:1:8  Could not resolve "./missing.ts". There is no such file: check the path, which starts from this file's folder.",
      "no-package.ts:2:17  the package "not-installed" is not installed. Run "npm install not-installed" in the DAG folder's project, on every machine that runs its tasks.",
      "stuck.ts  It awaits a promise that can never settle: no timer, socket or child process is left to settle it. This happened while the file was loading: mend it, move that work into a task, or list a file that is no DAG in .millraceignore.",
      "syntax.ts:2:11  Unexpected ";".",
      "text.ts  plain. This happened while the file was loading: mend it, move that work into a task, or list a file that is no DAG in .millraceignore.",
      "_helper.ts:3:7  TypeError: no config. This happened while the file was loading: mend it, move that work into a task, or list a file that is no DAG in .millraceignore.",
    ]
  `);
  expect(await folder.sync()).toEqual([]);
  await folder.sync({
    "missing.ts": "",
    "../node_modules/not-installed/package.json": "{}",
    "../node_modules/not-installed/index.js": "module.exports = () => {};",
  });
  expect((await folder.problems()).filter((problem) => /^no-(file|package)/.test(problem))).toEqual([]);
});

test("a file that hangs is stopped at the limit", async () => {
  const folder = await openDagFolder(
    { "busy.ts": "for (;;);", "waits.ts": "await new Promise(() => setInterval(() => {}, 99));" },
    { loadTimeoutMs: 200 },
  );
  await folder.sync();
  const message =
    "The file did not load within 200ms. Move slow work from its top level into a task, or raise MILLRACE_LOAD_TIMEOUT.";
  expect(await folder.problems()).toEqual([`busy.ts  ${message}`, `waits.ts  ${message}`]);
});

test("a DAG whose import breaks keeps its last good version, and is known as broken", async () => {
  const folder = await openDagFolder({
    "a.ts": dagFile("a", "n", 'import { n } from "./_n.ts";'),
    "_n.ts": "export const n = 1;",
  });
  await folder.sync();
  for (const broken of ["export const n = ;", "export const n = nothing();"]) {
    await folder.sync({ "_n.ts": broken });
    expect(problemsOf((await folder.store.catalog.dag("a"))!, await importErrors(folder))).toMatchObject([
      { place: { file: "_n.ts", line: 1 }, sourceLine: broken },
    ]);
    expect(await folder.run("a")).toBe(1);
  }
  await folder.sync({ "_n.ts": "export const n = 3;" });
  expect([await folder.run("a"), await folder.problems()]).toEqual([3, []]);
});

test("an id stays with the file that had it, until that lets go", async () => {
  const folder = await openDagFolder({ "z.ts": dagFile("same", '"z"'), "index.ts": 'export * from "./z.ts";' });
  await folder.sync();
  expect(await folder.problems()).toEqual([]);
  await folder.sync({ "a.ts": dagFile("same", '"a"') });
  expect(await folder.problems()).toEqual([expect.stringMatching(/^a\.ts:2:\d+ .* both z\.ts and a\.ts/)]);
  expect(await folder.run("same")).toBe("z");
  await folder.sync({ "z.ts": "" });
  expect([await folder.run("same"), await folder.problems()]).toEqual(["a", []]);
});

test("a watch hears of new folders, and of imports outside the DAG folder", async () => {
  const folder = await openDagFolder({
    "a.ts": dagFile("a", "n", 'import { n } from "../lib/n.ts";'),
    "../lib/n.ts": "export const n = 1;",
  });
  const events = new EventEmitter();
  // With no regular look, only the system's events can tell.
  const clock = {
    ...folder.options.clock,
    after: (ms, call) => (ms > 1000 ? () => {} : folder.options.clock.after(ms, call)),
  };
  const watch = await watchFolder({
    ...folder.options,
    clock,
    onChange: () => events.emit("change"),
    onError: (error) => events.emit("error", error),
  });
  onTestFinished(() => watch.close());
  folder.write({ "../lib/n.ts": "export const n = 2;" });
  await once(events, "change");
  expect(await folder.run("a")).toBe(2);
  folder.write({ "new/deep/b.ts": dagFile("b") });
  await once(events, "change");
  expect(await folder.dagIds()).toEqual(["a", "b"]);
  folder.remove("new");
  while ((await folder.dagIds()).includes("b")) await once(events, "change");
});

test("a command on an unchanged folder starts no process, esbuild's included", async () => {
  const project = createProject({
    "dags/a.ts": dagFile("a"),
    "spy.cjs": `const { prototype } = require("node:child_process").ChildProcess; const { spawn } = prototype;
      prototype.spawn = function (options) { console.error("spawned", options.args.join(" ")); return spawn.call(this, options); };`,
  });
  const env = { NODE_OPTIONS: `--require ${project.path("spy.cjs")}` };
  expect((await project.ok("dags list", { env })).stderr).toMatch(/spawned .*esbuild/);
  expect(await project.ok("dags list -o plain", { env })).toMatchObject({
    stderr: "",
    stdout: expect.stringContaining("a.ts"),
  });
});
