import { z } from "zod";
import { UserError } from "../../model/errors.ts";
import { isoTime } from "../../model/runs.ts";
import type { AuditField, Search } from "../../model/search.ts";
import type { Context } from "../../operations/context.ts";
import { maskerFor } from "../../operations/masking.ts";
import { containing, instant, many, only, pageRequest, paging, pattern } from "../listing.ts";
import { route } from "../route.ts";
import { collection, text } from "../schemas/fields.ts";
import { eventLogReply } from "../schemas/resources.ts";

/** Ids rise with time, and have an index. */
const ORDERS: Record<string, AuditField> = {
  id: "id",
  event_log_id: "id",
  when: "id",
  dttm: "id",
  dag_id: "dagId",
  task_id: "taskId",
  run_id: "runId",
  event: "event",
  owner: "actor",
};

const name = text.optional();
const lines = collection("event_logs", eventLogReply);
const filter = z.object({
  ...paging("id"),
  dag_id: name,
  task_id: name,
  run_id: name,
  owner: name,
  event: name,
  map_index: z.int().optional().describe("No line has one"),
  try_number: z.int().optional().describe("No line has one"),
  included_events: many(text),
  excluded_events: many(text),
  before: instant.optional(),
  after: instant.optional(),
  dag_id_pattern: pattern,
  task_id_pattern: pattern,
  run_id_pattern: pattern,
  owner_pattern: pattern,
  event_pattern: pattern,
});

async function findLines(context: Context, search: Search<AuditField>): Promise<z.output<typeof lines>> {
  const { total, records } = await context.store.search.audit(search);
  const mask = maskerFor(context);
  const forms = records.map(async ({ id, at, actor, event, dagId, runId, taskId, detail }) => ({
    event_log_id: id,
    when: isoTime(at),
    dag_id: dagId,
    task_id: taskId,
    run_id: runId,
    map_index: null,
    try_number: null,
    event,
    logical_date: null,
    owner: actor,
    extra: detail && JSON.stringify(await mask(detail)),
    dag_display_name: dagId,
    task_display_name: taskId,
  }));
  return { event_logs: await Promise.all(forms), total_entries: total };
}

export const eventLogRoutes = [
  route(
    "GET /api/v2/eventLogs",
    { role: "Viewer", summary: "Search the audit log", query: filter, reply: lines },
    async ({ context, query }) => {
      if ((query.map_index ?? query.try_number) !== undefined) return { event_logs: [], total_entries: 0 };
      const where = {
        dagId: { ...only(query.dag_id), ...containing(query.dag_id_pattern) },
        runId: { ...only(query.run_id), ...containing(query.run_id_pattern) },
        taskId: { ...only(query.task_id), ...containing(query.task_id_pattern) },
        actor: { ...only(query.owner), ...containing(query.owner_pattern) },
        event: {
          ...only(query.event, query.included_events),
          ...containing(query.event_pattern),
          noneOf: query.excluded_events,
        },
        at: { gt: query.after, lt: query.before },
      };
      return findLines(context, { where, ...pageRequest(query, ORDERS) });
    },
  ),
  route(
    "GET /api/v2/eventLogs/{event_log_id}",
    { role: "Viewer", summary: "Get a line of the audit log", reply: eventLogReply },
    async ({ context, params }) => {
      const { event_logs } = await findLines(context, {
        where: { id: only(params.event_log_id) },
        order: [],
        limit: 1,
        offset: 0,
      });
      if (event_logs[0] !== undefined) return event_logs[0];
      throw new UserError(`The audit log has no line ${params.event_log_id}.`, "not_found");
    },
  ),
];
