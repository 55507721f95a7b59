import { type ReactNode, useState } from "react";
import { useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import { Checkbox } from "../parts/controls.tsx";
import { FormDialog } from "../parts/dialog.tsx";
import { count } from "../parts/format.ts";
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

export function ClearDialog({ subject }: { subject: Subject }): ReactNode {
  const withinRun = subject.task && { upstream: false, downstream: true };
  const [scope, boxes] = useScope({ past: false, future: false, ...withinRun, onlyFailed: false });
  const [resetOnce, setResetOnce] = useState(false);
  const input = { dag_id: subject.run.dagId, body: { ...selectionOf(subject), ...scope, resetOnce } };
  const plan = useApi("POST /ui/dags/{dag_id}/clear/preview", input, livePlan(subject));
  const size = sizeOf(plan.data);
  const clear = async (): Promise<void> => {
    const done = await request("POST /ui/dags/{dag_id}/clear", input);
    toast(done.emptyBecause ?? `Cleared ${count(sizeOf(done), "task instance")}`);
  };
  return (
    <FormDialog
      docked
      title={`Clear ${useSubjectName(subject)}`}
      verb={size === 0 ? "Clear" : `Clear ${count(size, "instance")}`}
      // Nobody confirms a selection that they have not been shown.
      disabled={size === 0 || plan.isPlaceholderData}
      onSubmit={clear}
      onClose={closeDialog}
    >
      <p className="muted">These run again, on the newest code. Earlier tries keep their logs.</p>
      {boxes}
      {(resetOnce || plan.data?.warnings.some(({ code }) => code === "once")) && (
        <Checkbox
          label="Reset once(), so that it runs again"
          checked={resetOnce}
          onChange={({ target }) => setResetOnce(target.checked)}
        />
      )}
      <PlanPreview query={plan} />
    </FormDialog>
  );
}
