import { type ReactNode, useState } from "react";
import { useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { TaskState } from "../api/types.ts";
import { FormDialog } from "../parts/dialog.tsx";
import { count } from "../parts/format.ts";
import { State } from "../parts/state.tsx";
import { toast } from "../parts/toast.tsx";
import {
  closeDialog,
  livePlan,
  PlanPreview,
  type Subject,
  selectionOf,
  sizeOf,
  useScope,
  useSubjectName,
} from "./plan.tsx";

type Props = { subject: Subject };

export function MarkDialog({ subject }: Props): ReactNode {
  return subject.task ? <MarkTasks subject={subject} /> : <MarkRun subject={subject} />;
}

function useChoice<Choice extends TaskState>(choices: readonly [Choice, ...Choice[]]): [Choice, ReactNode] {
  const [chosen, choose] = useState(choices[0]);
  const radios = (
    <fieldset className="scope" aria-label="New state">
      {choices.map((state) => (
        <label key={state} className="checkbox">
          <input type="radio" name="state" checked={state === chosen} onChange={() => choose(state)} />
          <State state={state} />
        </label>
      ))}
    </fieldset>
  );
  return [chosen, radios];
}

function MarkTasks({ subject }: Props): ReactNode {
  const [state, radios] = useChoice(["success", "failed", "skipped"]);
  const [scope, boxes] = useScope({ past: false, future: false, upstream: false, downstream: false });
  const input = { dag_id: subject.run.dagId, body: { ...selectionOf(subject), ...scope, state } };
  const plan = useApi("POST /ui/dags/{dag_id}/mark/preview", input, livePlan(subject));
  const mark = async (): Promise<void> => {
    const done = await request("POST /ui/dags/{dag_id}/mark", input);
    toast(done.emptyBecause ?? `Marked ${count(sizeOf(done), "task instance")} ${state}`);
  };
  return (
    <FormDialog
      docked
      title={`Mark ${useSubjectName(subject)}`}
      verb={`Mark ${state}`}
      disabled={sizeOf(plan.data) === 0 || plan.isPlaceholderData}
      onSubmit={mark}
      onClose={closeDialog}
    >
      <p className="muted">
        A mark sets the state without running the task. Marking success also clears the failed tasks downstream, so that
        they run.
      </p>
      {radios}
      {boxes}
      <PlanPreview query={plan} />
    </FormDialog>
  );
}

function MarkRun({ subject }: Props): ReactNode {
  const [state, radios] = useChoice(["success", "failed"]);
  const mark = async (): Promise<void> => {
    const path = { dag_id: subject.run.dagId, dag_run_id: subject.run.runId };
    await request("PATCH /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}", { ...path, body: { state } });
    toast(`Marked the run ${state}`);
  };
  return (
    <FormDialog
      docked
      title={`Mark ${useSubjectName(subject)}`}
      verb={`Mark ${state}`}
      onSubmit={mark}
      onClose={closeDialog}
    >
      <p className="muted">
        The run ends in this state. Its running tasks are stopped, and only teardowns still start.
      </p>
      {radios}
    </FormDialog>
  );
}
