import { expect, test } from "vitest";
import { createProject, eventually } from "../support/project.ts";
import { serve } from "../support/web-server.ts";

test("the code view hides the credentials that a DAG imports", async () => {
  const project = createProject({
    "dags/key.json": '{\n  "user": "etl",\n  "private_key": "first line\\nsecond line"\n}',
    "dags/d.ts":
      'import { dag } from "millrace"; import key from "./key.json"; export const d = dag("d"); d.task("t", () => key.user);',
  });
  const { admin } = await serve(project);
  const { sources } = await eventually(() => admin.ok("GET /ui/dags/d/code"));
  expect(sources["key.json"]).toBe('{\n  "user": "etl",\n  "private_key": "***"\n}');
});
