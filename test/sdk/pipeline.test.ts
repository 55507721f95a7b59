import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

const PIPELINE = `
import { appendFileSync } from "node:fs";
import { dag, exceptionRetryPolicy, listener } from "millrace";
import { z } from "zod";

const say = (text) => appendFileSync(new URL("../events", import.meta.url), text + "\\n");
const tell = ({ event, dagId, taskId, ds }) => say([event, dagId, taskId, ds].filter(Boolean).join(" "));
class NoData extends Error {}
class Busy extends Error {}

export const orders = dag("orders", {
  schedule: "@daily",
  timezone: "Europe/Berlin",
  params: z.object({ parts: z.number().default(3) }),
  defaultArgs: {
    retries: 1,
    retryDelay: 0,
    retryPolicy: exceptionRetryPolicy([
      { exception: NoData, action: "skip" },
      { exception: Busy, action: "reschedule", maxReschedules: 2 },
    ]),
    onRetryCallback: tell,
    onSkippedCallback: tell,
    onWarningCallback: tell,
  },
});

const list = orders.task("list", ({ params }) => ({ parts: Array.from({ length: params.parts }, (_, n) => n) }));
const parts = orders.mapGroup("each", { over: list.pick("parts"), label: ({ item }) => "part " + item }, (group) => {
  const after = group.branch("pick", ({ item }) => (item === 0 ? "slow" : "quick"));
  const slow = group.task("slow", { after }, ({ reschedules }) => {
    if (reschedules < 2) throw new Busy();
    return 5n;
  });
  const quick = group.task("quick", { after }, ({ item }) => {
    if (item === 2) throw new NoData();
    return new Date(item);
  });
  const options = { inputs: { slow, quick }, triggerRule: "none_failed_min_one_success" };
  return group.task("join", options, ({ inputs }) => inputs.slow ?? inputs.quick);
});

orders.check("whole", { inputs: { parts }, triggerRule: "none_failed", severity: "warn" }, ({ inputs }) => {
  say("parts " + inputs.parts.map((part) => part?.constructor.name));
  return { complete: !inputs.parts.includes(undefined) };
});

orders.task("charge", async ({ once, tryNumber }) => {
  await once("charge", () => say("charged"));
  if (tryNumber === 1) throw new Error("after the charge");
});

export const ledger = dag("ledger");
const book = ledger.task("book", ({ params }) => say("booked " + params.day));
const conf = ({ ds }) => ({ day: ds });
const trigger = orders.triggerDag("trigger", { conf, logicalDate: (ctx) => ctx.logicalDate, waitForCompletion: true, pokeInterval: "50ms", timeout: "1m" }, ledger);
orders.waitForTask("wait", { after: trigger, pokeInterval: "50ms", timeout: "1m" }, book);

export default listener({ onDagRunSuccess: tell });
`;

test("a pipeline of every kind runs through, and a clear repeats no once and no trigger", async () => {
  const project = createProject({ "dags/orders.ts": PIPELINE });
  const events = () => project.read("events").trim().split("\n").sort();
  await project.ok("run orders --date 2026-03-09");
  expect(events()).toEqual([
    "booked 2026-03-09",
    "charged",
    "onDagRunSuccess ledger 2026-03-08",
    "onDagRunSuccess orders 2026-03-09",
    "parts BigInt,Date,",
    "retry orders charge 2026-03-09",
    "skipped orders each.quick 2026-03-09",
    "warning orders whole 2026-03-09",
  ]);
  expect(await project.json("tasks states-for-dag-run orders 2026-03-09")).toContainEqual(
    expect.objectContaining({ task_id: "each.slow", map_index: 0, label: "part 0", state: "success", try_number: 1 }),
  );

  const effects = () => events().filter((event) => /^(booked|charged)/.test(event)).length;
  await project.ok("tasks clear orders -t charge|trigger --yes --wait");
  expect(effects()).toBe(2);
  await project.ok("tasks clear orders -t charge|trigger --reset-once --yes --wait");
  expect(effects()).toBe(4);
});
