/** One line of `journal.txt`, which the tasks, their callbacks and the test all append to. */
export interface Entry {
  /** `outlived`: a child of the try before was alive at this one's start. `clear`: one is about to be sent. */
  event: "start" | "beat" | "end" | "outlived" | "callback" | "clear";
  runId: string;
  taskId: string | null;
  mapIndex: number;
  tryNumber: number;
  /** The outputs that it was given, each naming the try that made it. */
  saw?: Pick<Entry, "taskId" | "mapIndex" | "tryNumber">[];
}

const MAPPED = 4;
export const INSTANCES_PER_RUN = 5 + MAPPED;

/** Without an `endDate`, it has years to catch up on, so a scheduler is never idle. */
export const loadDag = (endDate?: string): string => `
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { dag } from "millrace";

function note(event, { runId, taskId, mapIndex, tryNumber }, saw) {
  appendFileSync("journal.txt", JSON.stringify({ event, runId, taskId, mapIndex, tryNumber, saw }) + "\\n");
}
const journalled = (work = () => {}) => async (ctx) => {
  const { taskId, mapIndex, tryNumber } = ctx;
  note("start", ctx, Object.values(ctx.inputs).flat());
  console.log(ctx.runId, taskId, mapIndex, tryNumber);
  const more = await work(ctx);
  note("end", ctx);
  return { taskId, mapIndex, tryNumber, ...more };
};
async function linger(ctx) {
  for (let beat = 0; beat < 5; beat++) await sleep(8).then(() => note("beat", ctx));
}
function isAlive(pid) {
  try { return !/\\) [ZX]/.test(readFileSync("/proc/" + pid + "/stat", "utf8")); } catch { return false; }
}
const callback = (facts) => note("callback", facts);

export const load = dag("load", {
  schedule: "* * * * *", startDate: "2020-01-01", endDate: ${JSON.stringify(endDate)}, catchup: true, maxActiveRuns: 4,
  defaultArgs: { maxLostReruns: 1000 }, onSuccessCallback: callback,
});
const list = load.task("list", journalled(() => ({ items: Array(${MAPPED}).fill(0) })));
const mapped = load.map("mapped", { over: list.pick("items") }, journalled());
const flaky = load.task("flaky", { inputs: { list }, retries: 1, retryDelay: "10ms", onSuccessCallback: callback },
  journalled(({ tryNumber }) => { if (tryNumber === 1) throw new Error("the first try fails"); }));
const parent = load.task("parent", { inputs: { list } }, journalled(async (ctx) => {
  const file = "children of " + ctx.runId;
  if (existsSync(file) && readFileSync(file, "utf8").split(" ").some(isAlive)) note("outlived", ctx);
  const children = [false, true].map((detached) => spawn("sleep", ["600"], { detached, stdio: "ignore" }));
  writeFileSync(file, children.map(({ pid }) => pid).join(" "));
  await linger(ctx);
  await Promise.all(children.map((child) => new Promise((resolve) => child.on("exit", resolve).kill())));
}));
load.task("join", { inputs: { mapped, flaky, parent } }, journalled());
load.task("cleared", { inputs: { list } }, journalled(linger));
`;
