import { z } from "zod";
import { REPROCESS_BEHAVIORS } from "../../model/records.ts";
import type { BackfillPreview } from "../../model/views.ts";
import {
  actionCounts,
  type BackfillInput,
  backfillProgress,
  createBackfill,
  previewBackfill,
} from "../../operations/backfills.ts";
import { clearTasks, previewClear } from "../../operations/clear.ts";
import type { Context } from "../../operations/context.ts";
import { findDag } from "../../operations/dags.ts";
import { markTasks, previewMark } from "../../operations/mark.ts";
import { maskerFor } from "../../operations/masking.ts";
import { triggerNewRun } from "../../operations/trigger.ts";
import { many } from "../listing.ts";
import { route } from "../route.ts";
import { jsonObject } from "../schemas/fields.ts";

const MOST_BACKFILLS = 100;
const MOST_PREVIEWED = 1000;

const flag = z.boolean().optional();
const logicalDate = z
  .int()
  .min(-8.64e15)
  .max(8.64e15)
  .transform((ms) => new Date(ms))
  .optional();
const selection = z.strictObject({
  tasks: many(z.strictObject({ taskId: z.string(), mapIndex: z.int().optional() })),
  runIds: many(z.string()),
  from: logicalDate,
  to: logicalDate,
  upstream: flag,
  downstream: flag,
  past: flag,
  future: flag,
});

function withDates<T extends { from?: unknown; to?: unknown }>({
  from,
  to,
  ...rest
}: T): Omit<T, "from" | "to"> & { start: T["from"]; end: T["to"] } {
  return { ...rest, start: from, end: to };
}

const clear = selection.extend({ onlyFailed: flag, onlyRunning: flag, resetOnce: flag }).transform(withDates);
const mark = selection.extend({ state: z.enum(["success", "failed", "skipped"]) }).transform(withDates);
const trigger = z.strictObject({
  date: z.string().optional(),
  runId: z.string().optional(),
  conf: jsonObject.optional(),
});
const backfill = z
  .strictObject({
    from: z.string(),
    to: z.string(),
    reprocess: z.enum(REPROCESS_BEHAVIORS).optional(),
    backwards: flag,
    maxActiveRuns: z.int().optional(),
    conf: jsonObject.optional(),
  })
  .transform(withDates);

async function backfillPreview(context: Context, input: BackfillInput): Promise<BackfillPreview> {
  const steps = await previewBackfill(context, input);
  const { record, spec } = await findDag(context, input.dagId);
  const counts = actionCounts(steps);
  const repeats = steps.some(({ action, existing }) => action === "clear" && existing?.state === "success");
  const unsafe = spec.tasks.filter(({ idempotent, kind }) => idempotent !== true && kind !== "empty");
  const warnings = [
    record.paused && "The DAG is paused, so these runs will wait until it is unpaused.",
    counts.leave === steps.length && "Every interval has a run that would be left as it is, so nothing would run.",
    repeats &&
      unsafe[0] &&
      `Runs that succeeded would run again, with tasks that are not declared idempotent, such as "${unsafe[0].id}".`,
  ].filter((warning) => typeof warning === "string");
  const runs = steps
    .slice(0, MOST_PREVIEWED)
    .map(({ tick, action, existing }) => ({ logicalDate: tick.start, action, state: existing?.state ?? null }));
  return { total: steps.length, counts, runs, warnings };
}

export const uiActionRoutes = [
  route(
    "POST /ui/dags/{dag_id}/trigger",
    { role: "Op", summary: "Trigger a run", body: trigger },
    async ({ context, params, body }) => {
      const { runId } = await triggerNewRun(context, { ...body, dagId: params.dag_id });
      return { runId };
    },
  ),
  route(
    "POST /ui/dags/{dag_id}/clear/preview",
    { role: "Viewer", summary: "Preview a clear", body: clear },
    ({ context, params, body }) => previewClear(context, { ...body, dagId: params.dag_id }),
  ),
  route("POST /ui/dags/{dag_id}/clear", { role: "Op", summary: "Clear", body: clear }, ({ context, params, body }) =>
    clearTasks(context, { ...body, dagId: params.dag_id }),
  ),
  route(
    "POST /ui/dags/{dag_id}/mark/preview",
    { role: "Viewer", summary: "Preview a mark", body: mark },
    ({ context, params, body }) => previewMark(context, { ...body, dagId: params.dag_id }),
  ),
  route("POST /ui/dags/{dag_id}/mark", { role: "Op", summary: "Mark", body: mark }, ({ context, params, body }) =>
    markTasks(context, { ...body, dagId: params.dag_id }),
  ),
  // For an Op, since checking the conf runs the DAG's own schema.
  route(
    "POST /ui/dags/{dag_id}/backfills/preview",
    { role: "Op", summary: "Preview a backfill", body: backfill },
    ({ context, params, body }) => backfillPreview(context, { ...body, dagId: params.dag_id }),
  ),
  route(
    "POST /ui/dags/{dag_id}/backfills",
    { role: "Op", summary: "Start a backfill", body: backfill },
    async ({ context, params, body }) => {
      const { id } = await createBackfill(context, { ...body, dagId: params.dag_id });
      return { id };
    },
  ),
  route(
    "GET /ui/backfills",
    { role: "Viewer", summary: "Backfills with their progress", query: z.object({ dag_id: z.string().optional() }) },
    async ({ context, query }) => {
      const backfills = (await context.store.backfills.list({ dagId: query.dag_id })).slice(-MOST_BACKFILLS).reverse();
      const mask = maskerFor(context);
      return Promise.all(
        backfills.map(async (one) => backfillProgress(context, { ...one, conf: await mask(one.conf) })),
      );
    },
  ),
];
