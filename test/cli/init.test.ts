import { spawn } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, type Project, ROOT, Running } from "../support/project.ts";

/** Runs the test that `init` wrote, with this checkout as the installed package. */
async function expectOwnTestsToPass(project: Project) {
  mkdirSync(project.path("dags/node_modules"));
  symlinkSync(ROOT, project.path("dags/node_modules/millrace"));
  const vitest = [join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--no-cache", "--reporter=json"];
  const child = spawn(process.execPath, vitest, { cwd: project.dir, env: project.env });
  const { code, stdout, stderr } = await new Running(child).finished;
  expect(code, stdout + stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 2, numTotalTests: 2 });
}

test("a new project runs with no edits", async () => {
  const project = createProject();
  await project.ok("init");
  expect(JSON.parse(project.read("package.json"))).toMatchObject({ type: "module" });
  expect(project.read(".gitignore")).toBe("node_modules/\n.millrace/\n");
  expect((await project.ok("run hello --date 2020-03-09")).stderr).not.toContain("warning");
  expect((await project.ok("tasks logs hello report 2020-03-09")).stdout).toBe("The total for 2020-03-09 is 42.\n");
  await expectOwnTestsToPass(project);
});

test("in a CommonJS project it overwrites nothing, also the second time", async () => {
  const manifest = '{ "name": "ours" }';
  const project = createProject({ "package.json": manifest, ".gitignore": "dist\r\nbuild" });
  await project.ok("init");
  await project.ok("run hello");
  await expectOwnTestsToPass(project);
  project.write("dags/hello.mts", "// ours");
  await project.ok("init");
  expect(project.read("dags/hello.mts")).toBe("// ours");
  expect(project.read("package.json")).toBe(manifest);
  expect(project.read(".gitignore")).toBe("dist\r\nbuild\r\n.millrace/\r\n");
});
