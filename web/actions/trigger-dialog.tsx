import type { ReactNode } from "react";
import { request } from "../api/request.ts";
import type { DagStructure } from "../api/types.ts";
import { selecting } from "../dag/place.ts";
import { TextField } from "../parts/controls.tsx";
import { FormDialog, textOf } from "../parts/dialog.tsx";
import { Notice } from "../parts/feedback.tsx";
import { navigate } from "../parts/router.tsx";
import { confOf, paramsOf } from "./params.ts";
import { closeDialog } from "./plan.tsx";
import { DateField, dateOf, ParamFields } from "./run-fields.tsx";

export function TriggerDialog({ dag: { dagId, paused, timezone }, spec }: DagStructure): ReactNode {
  const params = paramsOf(spec.params?.jsonSchema);
  const trigger = async (form: FormData): Promise<void> => {
    const body = {
      date: dateOf(form, "date"),
      runId: textOf(form, "runId").trim() || undefined,
      conf: confOf(params, form),
    };
    const { runId } = await request("POST /ui/dags/{dag_id}/trigger", { dag_id: dagId, body });
    navigate(selecting({ dagId, runId }, { state: null, type: null, until: null }), { replace: true });
  };
  return (
    <FormDialog title={`Trigger ${dagId}`} verb="Trigger" onSubmit={trigger} onClose={closeDialog}>
      {paused && <Notice tone="info">The DAG is paused. This run goes all the same.</Notice>}
      <ParamFields params={params} />
      <DateField
        name="date"
        label="Logical date"
        hint={`Optional, in ${timezone}. Without one, this is a side run on the latest complete interval.`}
      />
      <TextField name="runId" label="Run id" hint="Optional." />
    </FormDialog>
  );
}
