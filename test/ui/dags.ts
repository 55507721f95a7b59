/** Markup that would show, or run, if it were ever taken for HTML. */
export const MARKUP = `<img src=x onerror="alert(1)"><b>bold</b>`;

/** Fails on 2026-03-14 until the file `mended` exists. */
export const ORDERS = `
import { existsSync } from "node:fs";
import { asset, dag, exceptionRetryPolicy } from "millrace";
import { z } from "zod";

export const orders = dag("orders", {
  schedule: "@daily",
  timezone: "Europe/Berlin",
  startDate: "2026-03-01",
  endDate: "2026-03-14",
  tags: ["sales"],
  description: ${JSON.stringify(`Loads the day's orders. ${MARKUP}`)},
  params: z.object({
    region: z.enum(["eu", "us"]).default("eu").describe("Whose orders to load"),
    limit: z.int().min(1).default(100),
    dryRun: z.boolean().default(false),
  }),
  defaultArgs: { idempotent: true },
});

const extract = orders.task("extract", { taskCatchup: true }, ({ params }) => ({ params, shops: ["north", "south", "web"] }));
const clean = orders.group("clean");
const shops = clean.map("shop", { over: ["north", "south", "web"], after: [extract] }, ({ item }) => item.length);
const dedupe = clean.shell("dedupe", { after: [shops] }, "echo {{ ds }}");
const load = orders.task(
  "load",
  { after: [dedupe], retries: 1, retryDelay: 0, retryPolicy: exceptionRetryPolicy([{ exception: "EACCES", action: "fail" }]) },
  ({ ds, tryNumber }) => {
    console.log("\\x1b[32mconnected\\x1b[0m on try " + tryNumber);
    console.log(${JSON.stringify(MARKUP)});
    if (ds === "2026-03-14" && !existsSync(process.env.SIGNALS + "/mended")) throw new Error("the warehouse is read-only");
    return 900 + 17 * Number(ds.slice(-2));
  },
);
const verify = orders.check("verify", { inputs: { load } }, ({ inputs }) => ({ rows: { ok: inputs.load > 0, value: inputs.load } }));
orders.task("publish", { after: [verify], outlets: [asset("orders_table")] }, () => {});
`;

/** A join that is always skipped, and a callback that cannot succeed. */
export const REPORT = `
import { dag } from "millrace";

export const report = dag("report", { tags: ["finance"], onSuccessCallback() {
  console.log("calling the pager");
  throw new Error("the pager is down");
} });
const pick = report.branch("pick", () => "left");
const sides = ["left", "right"].map((id) => report.empty(id, { after: [pick] }));
report.empty("join", { after: sides });
`;

export const BROKEN = `
import { dag } from "millrace";

export const typo = dag("typo", { schedule: "0 25 * * *" });
`;

/** \`follow\` goes on when the file \`go\` exists. \`flood\` logs 300,000 lines. */
export const TALKER = `
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { dag } from "millrace";

export const talker = dag("talker", {});
talker.task("follow", async () => {
  console.log("first words");
  while (!existsSync(process.env.SIGNALS + "/go")) await setTimeout(20);
  console.log("last words");
});
talker.task("flood", () => {
  for (let from = 1; from <= 300_000; from += 1000) {
    console.log(Array.from({ length: 1000 }, (_, at) => "row " + (from + at) + ((from + at) % 100_000 === 7 ? " Needle" : "")).join("\\n"));
  }
});
`;

export const WIDE = `
import { dag } from "millrace";

export const wide = dag("wide", { schedule: "@daily", startDate: "2025-01-01", endDate: "2025-12-31", catchup: true });
for (let n = 0; n < 100; n++) wide.empty("task_" + n);
`;
