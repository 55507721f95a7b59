import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

test("a new project runs with no edits", async () => {
  const project = createProject();
  await project.ok("init");
  expect(JSON.parse(project.read("package.json"))).toMatchObject({ type: "module" });
  expect(project.read(".gitignore")).toBe("node_modules/\n.millrace/\n");
  expect(project.read("dags/hello.test.ts")).toContain("simulate(hello");
  expect((await project.ok("run hello --date 2020-03-09")).stderr).not.toContain("warning");
  expect((await project.ok("tasks logs hello report 2020-03-09")).stdout).toBe("The total for 2020-03-09 is 42.\n");
});

test("in a CommonJS project it overwrites nothing, also the second time", async () => {
  const manifest = '{ "name": "ours" }';
  const project = createProject({ "package.json": manifest, ".gitignore": "dist\r\nbuild" });
  await project.ok("init");
  await project.ok("run hello");
  project.write("dags/hello.mts", "// ours");
  await project.ok("init");
  expect(project.read("dags/hello.mts")).toBe("// ours");
  expect(project.read("dags/hello.test.mts")).toContain('"./hello.mjs"');
  expect(project.read("package.json")).toBe(manifest);
  expect(project.read(".gitignore")).toBe("dist\r\nbuild\r\n.millrace/\r\n");
});
