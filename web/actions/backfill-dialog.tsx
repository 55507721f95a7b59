import { type ReactNode, useEffect, useState } from "react";
import { REPROCESS_BEHAVIORS } from "../../src/model/records.ts";
import { useApi } from "../api/hooks.ts";
import { request } from "../api/request.ts";
import type { BackfillForm, BackfillPreview, DagStructure } from "../api/types.ts";
import { dagUrl } from "../dag/place.ts";
import { Checkbox, SelectField, TextField } from "../parts/controls.tsx";
import { FormDialog, textOf } from "../parts/dialog.tsx";
import { Loading, Notice, Refusal } from "../parts/feedback.tsx";
import { count, number } from "../parts/format.ts";
import { navigate, withQuery } from "../parts/router.tsx";
import { Tile } from "../parts/state.tsx";
import { RunDate } from "../parts/time.tsx";
import { confOf, type Param, paramsOf } from "./params.ts";
import { closeDialog } from "./plan.tsx";
import { DateField, dateOf, ParamFields } from "./run-fields.tsx";

/** Half-typed values are not worth a preview. */
const TYPING_MS = 250;
const MOST_LISTED = 200;
const REPROCESS = { none: "Leave them", failed: "Run the failed again", completed: "Run all finished again" };
const ACTIONS = { create: "new", clear: "run again", leave: "left alone" };

function read(params: Param[], form: FormData): BackfillForm | Error | null {
  const [from, to] = [dateOf(form, "from"), dateOf(form, "to")];
  if (from === undefined || to === undefined) return null;
  try {
    return {
      from,
      to,
      reprocess: REPROCESS_BEHAVIORS.find((name) => name === form.get("reprocess")),
      backwards: form.has("backwards"),
      maxActiveRuns: Number(textOf(form, "maxActiveRuns")) || undefined,
      conf: confOf(params, form),
    };
  } catch (error) {
    return error as Error;
  }
}

export function BackfillDialog({ dag: { dagId, timezone }, spec }: DagStructure): ReactNode {
  const params = paramsOf(spec.params?.jsonSchema);
  const [typed, setTyped] = useState<ReturnType<typeof read>>(null);
  const [settled, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  const input = settled === null || settled instanceof Error ? null : { dag_id: dagId, body: settled };
  const { data, error, isLoading, isPlaceholderData } = useApi("POST /ui/dags/{dag_id}/backfills/preview", input, {
    keep: true,
  });
  const preview = input && data;
  const runs = preview ? preview.total - preview.counts.leave : 0;
  const start = async (): Promise<void> => {
    if (input) await request("POST /ui/dags/{dag_id}/backfills", input);
    navigate(withQuery({ view: "backfills" }, dagUrl({ dagId })), { replace: true });
  };
  return (
    <FormDialog
      title={`Backfill ${dagId}`}
      verb={runs === 0 ? "Start" : `Start ${count(runs, "run")}`}
      disabled={runs === 0 || typed !== settled || isPlaceholderData}
      onChange={(form) => setTyped(read(params, form))}
      onSubmit={start}
      onClose={closeDialog}
    >
      <p className="muted">Runs each interval between two logical dates, both included, in {timezone}.</p>
      <div className="field-row dates">
        <DateField name="from" label="From" required />
        <DateField name="to" label="To" required />
      </div>
      <div className="field-row">
        <SelectField name="reprocess" label="Runs that exist">
          {REPROCESS_BEHAVIORS.map((name) => (
            <option key={name} value={name}>
              {REPROCESS[name]}
            </option>
          ))}
        </SelectField>
        <TextField
          name="maxActiveRuns"
          label="Runs at a time"
          type="number"
          min={1}
          defaultValue={spec.maxActiveRuns}
        />
      </div>
      <Checkbox name="backwards" label="Newest first" />
      <details className="more-fields" open={params.some(({ required }) => required)}>
        <summary>Params</summary>
        <div>
          <ParamFields params={params} />
        </div>
      </details>
      <Refusal error={settled instanceof Error ? settled : error} />
      {preview ? <Preview {...preview} /> : isLoading && <Loading />}
    </FormDialog>
  );
}

function Preview({ total, counts, runs, warnings }: BackfillPreview): ReactNode {
  const parts = (["create", "clear", "leave"] as const).filter((action) => counts[action] > 0);
  return (
    <div className="plan" aria-live="polite">
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <h3>
        {count(total, "interval")}: {parts.map((action) => `${number(counts[action])} ${ACTIONS[action]}`).join(", ")}
      </h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ul className="rows intervals" aria-label="Intervals" tabIndex={0}>
        {runs.slice(0, MOST_LISTED).map(({ logicalDate, action, state }) => (
          <li key={logicalDate}>
            <Tile state={state ?? "none"} named />
            <RunDate at={logicalDate} />
            <span className={action === "leave" ? "end muted" : "end"}>{ACTIONS[action]}</span>
          </li>
        ))}
        {total > MOST_LISTED && <li className="muted">and {number(total - MOST_LISTED)} more</li>}
      </ul>
    </div>
  );
}
