import { once } from "node:events";
import { chmodSync, cpSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openDagFolder } from "../support/dag-folder.ts";
import { createProject, ROOT } from "../support/project.ts";

const FACTORY = `import { dag, dagsFrom } from "millrace"; import { z } from "zod";
export default dagsFrom("../rules/**/*.{yaml,json}", z.object({ n: z.number(), id: z.string().optional(), cron: z.string().optional() }), (rule, file) => {
  if (rule.n < 0) throw new Error("n is negative");
  if (rule.n === 0) return null;
  const d = dag(rule.id ?? file.name, { schedule: rule.cron });
  d.task("t", () => rule.n);
  return d;
});`;

test("each config is validated, versioned and followed by itself", async () => {
  const folder = await openDagFolder({
    "make.ts": FACTORY,
    "../rules/a.yaml": "\uFEFFn: 1\r\n",
    "../rules/deep/b.json": '{\n\t"n": 2\n}',
    "../rules/_draft.yaml": "n: 9",
    "../rules/off.yaml": "n: 0",
    "../rules/cron.yaml": "n: 1\ncron: 61 * * * *",
    "../rules/empty.yaml": "# nothing yet\n",
    "../rules/syntax.yaml": "n: 1\ncron: */5 * * * *",
    "../rules/throws.yaml": "n: -1",
    "../rules/type.yaml": "id: x\nn: many",
  });
  await folder.sync();
  expect(await folder.dagIds()).toEqual(["a", "b"]);
  expect(await folder.problems()).toMatchInlineSnapshot(`
    [
      "../rules/cron.yaml:2:1  DAG "cron": schedule: cron "61 * * * *": "61" in the minute field is outside 0-59.",
      "../rules/empty.yaml:1:1  this file is empty. Fill it in, or remove it.",
      "../rules/syntax.yaml:2:11  YAML does not read a value that starts with */ as text. Put quotes around it: "*/5 * * * *"",
      "../rules/throws.yaml:1:1  n is negative",
      "../rules/type.yaml:2:1  n: Invalid input: expected number, received string",
    ]
  `);
  expect(await folder.sync()).toEqual([]);

  const first = await folder.version("a");
  await folder.sync({ "../rules/a.yaml": "n: 5", "../rules/new/c.yaml": "n: 3" });
  expect([await folder.run("a", "t", { bundle: first.bundle }), await folder.run("a"), await folder.run("c")]).toEqual([
    1, 5, 3,
  ]);

  // A broken one keeps its last good version. One that is removed or renamed goes.
  folder.remove("../rules/new");
  await folder.sync({ "../rules/a.yaml": "n: [", "../rules/deep/b.json": '{ "n": 2, "id": "renamed" }' });
  expect([await folder.dagIds(), await folder.run("a")]).toEqual([["a", "renamed"], 5]);
});

test("the team-rules example alerts a team's mentions, and refuses a file without any", async () => {
  const slack = createServer(
    (request, response) => void text(request).then((body) => response.end("ok", () => slack.emit("alert", body))),
  );
  await once(slack.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void slack.close());
  const project = createProject({
    "bin/spark-submit": '#!/bin/sh\necho "$PWD $*" >> "$0.log"\ncase "$*" in *empty_results*) exit 1;; esac\n',
  });
  cpSync(join(ROOT, "examples/team-rules/dags"), project.path("dags"), { recursive: true });
  chmodSync(project.path("bin/spark-submit"), 0o755);
  project.env.PATH = `${project.path("bin")}:${project.env.PATH}`;
  project.env.MILLRACE_CONN_ALERTS = JSON.stringify({
    conn_type: "slackwebhook",
    password: `http://127.0.0.1:${(slack.address() as any).port}/hook`,
  });
  expect(await project.json("check")).toEqual([]);

  project.write("dags/teams/ads/rules.yaml", 'schedule: "@daily"\nspark: { application: ads.py }\n');
  const checked = await project.run("check");
  expect(checked).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^dags\/teams\/ads\/rules\.yaml:1:1 .*\n +failed_mentions is missing/),
  });
  expect(checked.stderr).toContain("Checked 2 DAGs");

  await project.ok("run payments_rules --date 2026-03-09");
  expect(project.read("bin/spark-submit.log")).toMatch(
    /teams\/payments .*--executor-memory 1g large_payments\.py 2026-03-09 1000\n/,
  );
  const alert = once(slack, "alert");
  expect((await project.run("run search_rules --date 2026-03-09T05:00")).code).toBe(1);
  expect((await alert)[0]).toMatch(/<@U0G9QF9C6> <!here>/);
});
