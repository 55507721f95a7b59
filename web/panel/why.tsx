import type { ReactNode } from "react";
import { instanceName } from "../../src/model/runs.ts";
import { shellWord } from "../../src/model/text/shell-word.ts";
import { onAnything, onTopic, useApi } from "../api/hooks.ts";
import type { Fix, RunSummary, TaskState, Why } from "../api/types.ts";
import { dagUrl, selecting, usePlace } from "../dag/place.ts";
import { onRun, runPath } from "../dag/queries.ts";
import { CopyButton } from "../parts/controls.tsx";
import { Link } from "../parts/router.tsx";

interface Props {
  run: RunSummary;
  taskId?: string;
  mapIndex?: number;
  state: TaskState;
  /** Shown until the whole answer is there. */
  reason: string | null;
}

function Advice({ advice, command, logOf }: Fix): ReactNode {
  const place = usePlace();
  if (logOf) {
    return (
      dagUrl(logOf) !== dagUrl(place) && (
        <p className="fix">
          <Link to={selecting(logOf, { tab: null })}>Read the log of {instanceName(logOf)}</Link>
        </p>
      )
    );
  }
  const line = command && ["millrace", ...command].map(shellWord).join(" ");
  return (
    <>
      <p className="fix">{advice}</p>
      {line && (
        <div className="command">
          <code className="clipped" title={line}>
            {line}
          </code>
          <CopyButton text={line} label="Copy the command" />
        </div>
      )}
    </>
  );
}

/** The answer of `millrace why`. */
export function WhyBox({ run, taskId, mapIndex, state, reason }: Props): ReactNode {
  const plain = state === "success" && reason === null;
  const { data } = useApi(
    "GET /ui/dags/{dag_id}/runs/{run_id}/why",
    plain ? null : { ...runPath(run), query: { task_id: taskId, map_index: mapIndex } },
    // What an unfinished run waits for may lie anywhere: in a pool, an earlier run or the scheduler.
    { changed: run.endDate === null ? onAnything : onRun(run.key), restMs: 300 },
  );
  const lines = data?.lines ?? (reason === null ? [] : [{ depth: 0, text: reason, root: null }]);
  if (plain || lines.length === 0) return null;
  return <Answer lines={lines} fixes={data?.fixes ?? []} state={state} />;
}

/** Why a DAG has no run. */
export function WhyNoRun({ dagId }: { dagId: string }): ReactNode {
  const { data } = useApi(
    "GET /ui/dags/{dag_id}/why",
    { dag_id: dagId },
    { changed: onTopic("dags", "assets", "scheduler"), restMs: 1000 },
  );
  return data && <Answer {...data} state="none" />;
}

function Answer({ lines, fixes, state }: Why & { state: TaskState }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="why" aria-label="Why" data-state={state} tabIndex={0}>
      {[...lines.entries()].map(([index, { depth, text }]) => (
        <p key={index} className={depth > 0 ? "cause" : undefined} style={{ marginLeft: Math.min(depth, 8) * 12 }}>
          {text}
        </p>
      ))}
      {fixes.map((fix) => (
        <Advice key={`${fix.advice} ${fix.command}`} {...fix} />
      ))}
    </section>
  );
}
