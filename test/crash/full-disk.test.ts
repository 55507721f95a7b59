import { describe, expect, test } from "vitest";
import { GATED, PRELUDE } from "../cli/dags.ts";
import { createProject, eventually, type Project } from "../support/project.ts";
import { canMount, homeOnSmallDisk } from "../support/small-disk.ts";

async function startOnSmallDisk(source: string) {
  const project = createProject({ "dags/dag.ts": source });
  const disk = await homeOnSmallDisk(project);
  const scheduler = project.spawn("start");
  const [, url] = await scheduler.says(/Millrace is at (\S+).*The scheduler is running/s);
  const health = async () => (await (await fetch(new URL("/api/v2/monitor/health", url))).json()).scheduler.status;
  return { project, disk, scheduler, health };
}

const succeeded = (project: Project, dagId: string) =>
  eventually(async () => (await project.json(`dags list-runs ${dagId}`))[0].state === "success");

describe.skipIf(!canMount)("on a full disk", () => {
  test("no task starts and it is said; with room, the run goes on with its result and its log", async () => {
    const { project, disk, scheduler, health } = await startOnSmallDisk(GATED);
    await project.ok("dags trigger gated --run-id one");
    await eventually(async () => (await project.ok("tasks logs gated slow one")).stdout);
    disk.fill();
    project.write("gate.open");
    await scheduler.says(/No task starts until the state can be saved again.*make room/);
    expect(await health()).toBe("unhealthy");
    expect(await project.run("dags trigger gated --run-id two")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("make room"),
    });
    expect(project.read("ran.txt")).toBe("first\nslow\n");

    disk.free();
    await succeeded(project, "gated");
    await eventually(async () => (await health()) === "healthy");
    expect(project.read("ran.txt")).toBe("first\nslow\nlast\n");
    expect(await project.json("dags list-runs gated")).toMatchObject([{ run_id: "one" }]);
    expect((await project.ok("tasks logs gated slow one")).stdout).toBe("before the gate\nafter the gate\n");
  });

  test("a task that prints waits for room, and its log has no hole", async () => {
    const { project, disk, scheduler, health } = await startOnSmallDisk(`${PRELUDE}
      export const talks = dag("talks");
      talks.task("t", async (ctx) => {
        await gate("gate", ctx);
        for (let line = 0; line < 4000; line++) console.log(String(line).padEnd(999));
        ran("printed");
      });`);
    await project.ok("dags trigger talks --run-id one");
    await eventually(async () => (await project.ok("tasks state talks t one")).stdout.includes("running"));
    disk.fill();
    project.write("gate.open");
    await scheduler.says(/Logs wait in memory.*make room/);
    expect([await health(), project.read("ran.txt")]).toEqual(["unhealthy", ""]);

    disk.free();
    await succeeded(project, "talks");
    await eventually(async () => (await health()) === "healthy");
    const lines = (await project.ok("tasks logs talks t one")).stdout.trimEnd().split("\n");
    expect(lines.map(Number)).toEqual(Array.from({ length: 4000 }, (_, line) => line));
  });

  test("a DAG that is edited meanwhile is loaded once there is room", async () => {
    const { project, disk, scheduler } = await startOnSmallDisk(GATED);
    disk.fill();
    project.write("dags/dag.ts", `${GATED} export const added = dag("added"); added.empty("t");`);
    await scheduler.says(/make room/);
    disk.free();
    await scheduler.says(/Loaded 2 DAGs/);
  });

  test("a command says what is wrong, and the home is none the worse for it", async () => {
    const project = createProject({ "dags/dag.ts": GATED, "gate.open": "" });
    const disk = await homeOnSmallDisk(project);
    for (const date of ["2020-03-01", "2020-03-02"]) {
      disk.fill();
      const { code, stderr } = await project.run(`run gated --date ${date}`);
      expect([code !== 0, stderr]).toEqual([true, expect.stringMatching(/make room|no space left/)]);
      disk.free();
      await project.ok(`run gated --date ${date}`);
    }
    expect(project.read("ran.txt")).toBe("first\nslow\nlast\n".repeat(2));
  });
});
