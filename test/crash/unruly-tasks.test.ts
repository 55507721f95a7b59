import { expect, test } from "vitest";
import { HAS_PROCESS_TABLE } from "../../src/model/system/process-table.ts";
import { PRELUDE } from "../cli/dags.ts";
import { createProject, eventually } from "../support/project.ts";

const dagFile = (body: string) => ({
  "dags/d.ts": `${PRELUDE} import { execSync, spawn } from "node:child_process"; export const d = dag("d"); ${body}`,
});

test.runIf(HAS_PROCESS_TABLE)("a flood, a hog, a task deaf to SIGTERM and stray children harm no other", async () => {
  const project = createProject(
    dagFile(`
      const after = d.task("neighbour_is_up", async () => { while (!existsSync("gate.pid")) await sleep(10); });
      d.task("neighbour", async (ctx) => { console.log("before"); await gate("gate", ctx); console.log("after"); });
      const unruly = [
        d.task("flood", { after, executionTimeout: "500ms" }, () => { for (;;) console.log("x".repeat(1000)); }),
        d.task("hog", { after }, () => { const all = []; for (;;) all.push(new Array(1e5).fill(1.5)); }),
        d.task("deaf", { after, executionTimeout: "500ms" }, async () => {
          process.on("SIGTERM", () => {});
          await sleep(600_000);
        }),
        d.task("strays", { after }, () => {
          spawn("sleep", ["600"], { detached: true });
          execSync("sleep 600 >/dev/null 2>&1 &");
        }),
      ];
      d.task("last", { after: unruly, triggerRule: "all_done" }, () => writeFileSync("gate.open", ""));`),
    { NODE_OPTIONS: "--max-old-space-size=96", MILLRACE_LOG_KEEP_BYTES: "100000" },
  );
  expect((await project.run("run d --date 2020-03-01")).code).toBe(1);
  const rows = await project.json("tasks states-for-dag-run d 2020-03-01");
  const endings = rows.map((row) => [row.task_id, `${row.state} ${row.try_number} ${row.reason ?? ""}`.trim()]);
  expect(Object.fromEntries(endings)).toMatchObject({
    flood: expect.stringMatching(/^failed 1 .*Timed out/),
    hog: expect.stringMatching(/^failed 1 .*ran out of memory/),
    deaf: expect.stringMatching(/^failed 1 .*Timed out/),
    strays: "success 1",
    neighbour: "success 1",
    last: "success 1",
  });
  expect((await project.ok("tasks logs d neighbour 2020-03-01")).stdout).toBe("before\nafter\n");
  await expect.poll(() => project.processes(), { timeout: 30_000 }).toEqual([]);
});

test.runIf(HAS_PROCESS_TABLE).each(["for (;;);", "await sleep(600_000);"])(
  "a detached child that the scheduler never heard of dies with it, when its task does `%s`",
  async (then) => {
    const project = createProject(
      dagFile(`d.task("t", async (ctx) => {
        await gate("gate", ctx);
        spawn("sleep", ["600"], { detached: true, stdio: "ignore" });
        ran("spawned");
        ${then}
      });`),
    );
    const scheduler = project.spawn("run d");
    await eventually(() => project.read("gate.pid"));
    scheduler.child.kill("SIGSTOP");
    project.write("gate.open");
    await eventually(() => project.read("ran.txt"));
    await scheduler.signal("SIGKILL");
    await expect.poll(() => project.processes(), { timeout: 30_000 }).toEqual([]);
  },
);
