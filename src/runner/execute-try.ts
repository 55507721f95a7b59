import type { PolicyDecision, TryOutcome, TryRequest } from "../model/tries.ts";
import type { TaskContext } from "../sdk/context.ts";
import { inheritedOption } from "../sdk/definition.ts";
import { adviceOf, endingOf } from "../sdk/endings.ts";
import type { RetryPolicy } from "../sdk/retry-policies.ts";
import { findTask, type LoadedFile } from "./loaded-file.ts";
import { paramsOf } from "./params.ts";
import { decide } from "./retry-policy.ts";
import { labelByItem, outcomeOf, renderFields, runBody } from "./run-body.ts";
import { type Attempt, contextOf } from "./task-context.ts";
import { taskErrorOf } from "./task-error.ts";
import type { TryHost } from "./try-host.ts";

async function attemptOf(loaded: LoadedFile, request: TryRequest, host: TryHost): Promise<Attempt> {
  const task = findTask(loaded, request.dagId, request.taskId);
  const schema = task.dag.options.params;
  const params = schema === undefined ? (request.conf ?? {}) : await paramsOf(task.dag, schema, request);
  return { task, request, host, params };
}

async function askPolicy(attempt: Attempt, ctx: TaskContext, thrown: unknown): Promise<PolicyDecision | undefined> {
  const policy = inheritedOption(attempt.task, "retryPolicy") as RetryPolicy | null | undefined;
  return policy ? decide(policy, thrown, ctx, attempt.host.dagsFolder) : undefined;
}

function outcomeOfThrow(thrown: unknown, host: TryHost): TryOutcome {
  const ending = endingOf(thrown);
  if (ending !== undefined && ending.kind !== "fatal") return ending;
  return { kind: "failed", error: taskErrorOf(thrown, host.dagsFolder), ...(ending && { fatal: true }) };
}

/** Runs one try to its outcome. Never rejects. A simulation gives its own `body`. */
export async function executeTry(
  loaded: LoadedFile,
  request: TryRequest,
  host: TryHost,
  body = runBody,
): Promise<TryOutcome> {
  try {
    const attempt = await attemptOf(loaded, request, host);
    const ctx = contextOf(attempt);
    try {
      if (request.renderOnly) return await renderFields(attempt, ctx);
      return outcomeOf(attempt, await body(attempt, ctx));
    } catch (thrown) {
      const outcome = outcomeOfThrow(thrown, host);
      if (outcome.kind === "failed") labelByItem(attempt, ctx);
      if (outcome.kind !== "failed" || outcome.fatal) return outcome;
      const own = await askPolicy(attempt, ctx, thrown);
      const advice = (own?.action ?? "default") === "default" ? adviceOf(thrown) : undefined;
      if (advice?.action === "fail") return { ...outcome, fatal: true };
      const decision = advice ?? own;
      return decision === undefined ? outcome : { ...outcome, decision };
    }
  } catch (thrown) {
    return outcomeOfThrow(thrown, host);
  }
}

export function hasRetryPolicy(loaded: LoadedFile, { dagId, taskId }: TryRequest): boolean {
  return Boolean(inheritedOption(findTask(loaded, dagId, taskId), "retryPolicy"));
}

/** What the task's retry policy makes of an error that its body did not throw, such as a timeout. Never rejects. */
export async function decideOnTimeout(
  loaded: LoadedFile,
  request: TryRequest,
  host: TryHost,
  error: unknown,
): Promise<PolicyDecision | undefined> {
  const attempt = await attemptOf(loaded, request, host).catch(() => undefined);
  return attempt && askPolicy(attempt, contextOf(attempt), error);
}
