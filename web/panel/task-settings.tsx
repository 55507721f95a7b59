import type { ReactNode } from "react";
import type { PolicySpec, TaskSpec } from "../api/types.ts";
import { selecting } from "../dag/place.ts";
import { PlaceLink } from "../dag/problems.tsx";
import { count, elapsed } from "../parts/format.ts";
import { Section } from "../parts/page.tsx";
import { Link } from "../parts/router.tsx";
import { Facts } from "../parts/table.tsx";

function retriesText({ retries, retryDelayMs, retryBackoff, maxRetryDelayMs }: TaskSpec): string {
  if (retries === 0) return "None";
  const backoff = retryBackoff === 1 ? "" : `, times ${retryBackoff} each, up to ${elapsed(maxRetryDelayMs)}`;
  return `${retries}, ${retryDelayMs === 0 ? "at once" : `after ${elapsed(retryDelayMs)}`}${backoff}`;
}

export function TaskSettings({ dagId, runId, task }: { dagId: string; runId?: string; task: TaskSpec }): ReactNode {
  const { sensor, executionTimeoutMs } = task;
  const flags = (["dependsOnPast", "waitForDownstream", "taskCatchup", "allowFailure", "idempotent"] as const).filter(
    (flag) => task[flag],
  );
  const upstream = task.upstream.map((taskId) => (
    <Link key={taskId} to={selecting({ dagId, runId, taskId })}>
      {taskId}
    </Link>
  ));
  return (
    <>
      <Section title="Task">
        {task.doc && <p className="doc">{task.doc}</p>}
        <Facts
          of={{
            Kind: task.operator,
            Upstream: upstream.length > 0 && <div className="links">{upstream}</div>,
            "Trigger rule": <code>{task.triggerRule}</code>,
            Retries: retriesText(task),
            Timeout: executionTimeoutMs !== null && elapsed(executionTimeoutMs),
            Sensor:
              sensor &&
              `pokes every ${elapsed(sensor.pokeIntervalMs)} for ${elapsed(sensor.timeoutMs)}, then ${sensor.softFail ? "skips" : "fails"}`,
            Pool: `${task.pool}, ${count(task.poolSlots, "slot")}`,
            Executor: task.executor && `${task.executor}, queue ${task.queue}`,
            Options: flags.length > 0 && <code>{flags.join(", ")}</code>,
            Updates: task.outlets.length > 0 && task.outlets.join(", "),
            "Defined at": task.place && <PlaceLink place={task.place} />,
          }}
        />
      </Section>
      {task.retryPolicy && (
        <Section title="Retry policy">
          <ol className="rows">{policyRows(task.retryPolicy, "")}</ol>
        </Section>
      )}
    </>
  );
}

/** In the order in which they are asked. */
function policyRows(policy: PolicySpec, path: string): ReactNode[] {
  if (policy.kind === "chain") return policy.policies.flatMap((inner, at) => policyRows(inner, `${path}.${at}`));
  if (policy.kind === "function")
    return [<li key={path}>{policy.name ? `The function ${policy.name}` : "A function"} decides.</li>];
  return [...policy.rules.entries()].map(([at, { exception, action, retryDelayMs, maxReschedules, reason }]) => (
    <li key={`${path}.${at}`}>
      <code>{exception.map(({ name }) => name || "a test").join(" or ")}</code>
      <span className="end">
        <strong>{action}</strong>
        {retryDelayMs !== null && ` after ${elapsed(retryDelayMs)}`}
        {maxReschedules !== null && `, up to ${count(maxReschedules, "time")}`}
        {reason !== null && <span className="muted">: {reason}</span>}
      </span>
    </li>
  ));
}
