import { formatDuration } from "../../model/time/duration.ts";
import { listNames } from "../../rules/phrases.ts";
import { listWorkers } from "../workers.ts";
import { type Account, because, passing, span } from "./account.ts";
import type { Inquiry } from "./inquiry.ts";
import { logFix } from "./resume.ts";
import { noScheduler } from "./run-holds.ts";
import { headline, type SampleCell } from "./run-sample.ts";

async function explainQueued(inquiry: Inquiry, cell: SampleCell): Promise<Account> {
  const { ledger, queuedAt } = cell.record;
  const { queue } = cell.task.node.spec;
  const text = `${headline(cell)}, since ${span(inquiry.now - (queuedAt ?? inquiry.now))} ago`;
  if (ledger?.executor !== "bullmq") {
    return passing("running", `${text}: its ${ledger?.executor === "kubernetes" ? "Pod" : "process"} is starting`);
  }
  const workers = await inquiry.once("workers", () => listWorkers(inquiry.context));
  const takers = workers.filter(({ queues, draining }) => queues.includes(queue) && !draining);
  const start = { advice: `To start a worker for queue ${queue}:`, command: ["worker", "--queues", queue] };
  if (takers.length === 0) return passing("no_worker", `${text}: no worker takes from its queue, ${queue}`, start);
  if (takers.some(({ running, capacity }) => running < capacity)) {
    return passing("running", `${text}: a worker of queue ${queue} is about to take it`);
  }
  const names = listNames(takers.map(({ name }) => name));
  return passing("no_worker", `${text}: every worker of queue ${queue} is busy (${names})`, start);
}

/** An instance whose try has been sent. */
export async function explainLive(inquiry: Inquiry, cell: SampleCell): Promise<Account> {
  const { state, reason, ledger, report, tryNumber, startDate } = cell.record;
  const { run, node } = cell.task;
  if ((await inquiry.scope()) === "commands") {
    const fate = ledger?.executor === undefined ? "ended with its scheduler" : "has no scheduler to take its result";
    return because(`${headline(cell)}, but its try ${fate}`, [(await noScheduler(inquiry, run.record)) as Account]);
  }
  if (ledger?.afterStop !== undefined) return passing("running", `${headline(cell)}: it is ${reason}`);
  if (state === "queued") return explainQueued(inquiry, cell);
  const worker = report?.worker;
  const workers =
    ledger?.executor === "bullmq" ? await inquiry.once("workers", () => listWorkers(inquiry.context)) : null;
  if (workers?.every(({ name }) => name !== worker)) {
    return passing(
      "lost",
      `${headline(cell)}, but its worker ${worker} has gone silent, so the try is about to count as lost`,
    );
  }
  const { executionTimeoutMs } = node.spec;
  const limit = executionTimeoutMs === null ? "no timeout" : `a timeout of ${formatDuration(executionTimeoutMs)}`;
  const began = `try ${tryNumber} began ${span(inquiry.now - (startDate ?? inquiry.now))} ago${worker ? ` on ${worker}` : ""}`;
  return passing("running", `${headline(cell)}: ${began}, with ${limit}`, logFix(cell, "--follow"));
}
