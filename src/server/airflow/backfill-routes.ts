import { z } from "zod";
import { type BackfillRecord, REPROCESS_BEHAVIORS } from "../../model/records.ts";
import { isoTime } from "../../model/runs.ts";
import {
  type BackfillInput,
  createBackfill,
  findBackfill,
  previewBackfill,
  steerBackfill,
} from "../../operations/backfills.ts";
import { type Mask, maskerFor } from "../../operations/masking.ts";
import { instant, pageOf, paging } from "../listing.ts";
import { route } from "../route.ts";
import { collection, jsonObject, text, time } from "../schemas/fields.ts";
import { backfillReply } from "../schemas/resources.ts";
import { maybeIso } from "./forms.ts";

const request = z
  .strictObject({
    dag_id: text,
    from_date: instant,
    to_date: instant,
    run_backwards: z.boolean().default(false),
    dag_run_conf: jsonObject.nullable().default({}),
    reprocess_behavior: z.enum(REPROCESS_BEHAVIORS).default("none"),
    max_active_runs: z.int().default(10),
    run_on_latest_version: z.boolean().default(true).describe("A backfill always uses the latest"),
  })
  .transform(
    (body): BackfillInput => ({
      dagId: body.dag_id,
      start: new Date(body.from_date),
      end: new Date(body.to_date),
      backwards: body.run_backwards,
      conf: body.dag_run_conf,
      reprocess: body.reprocess_behavior,
      maxActiveRuns: body.max_active_runs,
    }),
  );

async function backfillForm(backfill: BackfillRecord, mask: Mask): Promise<z.output<typeof backfillReply>> {
  return {
    id: backfill.id,
    dag_id: backfill.dagId,
    from_date: isoTime(backfill.from),
    to_date: isoTime(backfill.to),
    dag_run_conf: (await mask(backfill.conf)) ?? {},
    is_paused: backfill.state === "paused" || backfill.state === "cancelled",
    reprocess_behavior: backfill.reprocess,
    max_active_runs: backfill.maxActiveRuns,
    created_at: isoTime(backfill.createdAt),
    completed_at: maybeIso(backfill.endedAt),
    updated_at: isoTime(backfill.endedAt ?? backfill.createdAt),
    dag_display_name: backfill.dagId,
  };
}

const STEERING = [
  ["pause", "pause", "Pause a backfill"],
  ["unpause", "resume", "Resume a backfill"],
  ["cancel", "cancel", "Cancel a backfill"],
] as const;

export const backfillRoutes = [
  route(
    "GET /api/v2/backfills",
    {
      role: "Viewer",
      summary: "List backfills",
      query: z.object({ ...paging("id"), dag_id: text.optional() }),
      reply: collection("backfills", backfillReply),
    },
    async ({ context, query }) => {
      const found = await context.store.backfills.list({ dagId: query.dag_id });
      const mask = maskerFor(context);
      const page = pageOf(found, query, { id: ({ id }) => id });
      return { backfills: await Promise.all(page.map((one) => backfillForm(one, mask))), total_entries: found.length };
    },
  ),
  route(
    "POST /api/v2/backfills",
    { role: "Op", summary: "Start a backfill", body: request, reply: backfillReply },
    async ({ context, body }) => backfillForm(await createBackfill(context, body), maskerFor(context)),
  ),
  route(
    "POST /api/v2/backfills/dry_run",
    {
      role: "Op",
      summary: "List the dates that a backfill would run",
      body: request,
      reply: collection("backfills", z.object({ logical_date: time })),
    },
    async ({ context, body }) => {
      const steps = (await previewBackfill(context, body)).filter(({ action }) => action !== "leave");
      return {
        backfills: steps.map(({ tick }) => ({ logical_date: isoTime(tick.start) })),
        total_entries: steps.length,
      };
    },
  ),
  route(
    "GET /api/v2/backfills/{backfill_id}",
    { role: "Viewer", summary: "Get a backfill", reply: backfillReply },
    async ({ context, params }) => backfillForm(await findBackfill(context, params.backfill_id), maskerFor(context)),
  ),
  ...STEERING.map(([verb, action, summary]) =>
    route(
      `PUT /api/v2/backfills/{backfill_id}/${verb}`,
      { role: "Op", summary, reply: backfillReply },
      async ({ context, params }) =>
        backfillForm(await steerBackfill(context, params.backfill_id, action), maskerFor(context)),
    ),
  ),
];
