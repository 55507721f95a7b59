import { eventually } from "../support/project.ts";
import type { Client } from "../support/web-server.ts";

/** A project with one of most things that the API shows. `load` fails until a file `mended` exists. */
export const SHOP = {
  "dags/shop.ts": `
    import { existsSync } from "node:fs";
    import { asset, dag, RescheduleTask, SkipTask } from "millrace";
    import { z } from "zod";

    export const orders = dag("orders", {
      schedule: "@daily", startDate: "2020-01-01", endDate: "2020-01-10", tags: ["sales", "nightly"], dagrunTimeout: "90m",
      params: z.object({ region: z.string().default("eu"), apiToken: z.string().optional() }),
    });
    const extract = orders.task("extract", ({ log, params }) => {
      log.info("extracted <b>é</b>");
      return { files: ["a", "b", "c"], at: new Date(0), rows: 12n, seen: new Set([1]), password: "hunter22", used: params.apiToken };
    });
    const copy = orders.map("copy", { over: extract.pick("files"), queue: "disk" }, ({ item }) => item + "!");
    const load = orders.task("load", { after: copy, retries: 1, retryDelay: 0 }, () => {
      if (!existsSync("mended")) throw new Error("the warehouse is full");
    });
    orders.group("after").task("publish", { after: load, outlets: [asset("orders")] }, () => "published");

    export const report = dag("report", { schedule: asset("orders"), tags: ["sales"] });
    report.task("build", () => {});

    export const mixed = dag("mixed", { onSuccessCallback: () => console.log("told") });
    mixed.task("skips", () => { throw new SkipTask("nothing new"); });
    mixed.task("waits", () => { if (!existsSync("ready")) throw new RescheduleTask("50ms"); });
    mixed.check("counts", { severity: "warn" }, () => ({ rows: { ok: false, value: 3 } }));

    export const loud = dag("loud");
    loud.task("floods", () => { for (let line = 0; line < 30_000; line++) console.log(line + " " + "é".repeat(50)); });

    export const tick = dag("tick", { schedule: "@once" });
    tick.empty("nothing");

    export const stuck = dag("stuck");
    stuck.task("needs_pool", { pool: "missing" }, () => {});
  `,
  "dags/broken.ts": `import { dag } from "millrace";\nthrow new Error("no such table");`,
};

/** The run, once it has ended. */
export function ended(api: Client, dagId: string, runId: string): Promise<any> {
  return eventually(async () => {
    const run = await api.ok(`GET /api/v2/dags/${dagId}/dagRuns/${encodeURIComponent(runId)}`);
    return run.end_date !== null && run;
  });
}

export async function runToEnd(api: Client, dagId: string, body: { dag_run_id: string; [field: string]: unknown }) {
  await api.ok(`POST /api/v2/dags/${dagId}/dagRuns`, { logical_date: null, ...body });
  return ended(api, dagId, body.dag_run_id);
}
