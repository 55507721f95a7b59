import { z } from "zod";
import type { RunRecord } from "../../model/runs.ts";
import type { Json } from "../../model/spec.ts";
import type { Context } from "../../operations/context.ts";
import { shownOutput } from "../../operations/outputs.ts";
import { runById } from "../../operations/runs.ts";
import { many } from "../listing.ts";
import { route } from "../route.ts";
import { text } from "../schemas/fields.ts";
import { replyEnd, streamedReply } from "../streamed-reply.ts";

/** A line for each `interval`, and the last when the run ends. */
async function* progressOf(
  context: Context,
  first: RunRecord,
  query: { interval: number; result?: string[] },
  gone: AbortSignal,
): AsyncGenerator<string> {
  let run: RunRecord | undefined = first;
  while (run?.endDate === null && !gone.aborted) {
    yield `${JSON.stringify({ state: run.state })}\n`;
    const pause = new AbortController();
    const endPause = (): void => pause.abort();
    const cancel = context.clock.after(query.interval * 1000, endPause);
    gone.addEventListener("abort", endPause);
    await context.until(
      async () => (await context.store.runs.count({ keys: [first.key], unfinished: true })) === 0,
      pause.signal,
    );
    gone.removeEventListener("abort", endPause);
    cancel();
    [run] = await context.store.runs.list({ keys: [first.key] });
  }
  if (run === undefined || gone.aborted) return;
  const outputs = new Map<string, Json[]>();
  const instances = await context.store.instances.list({ runKeys: [run.key], taskIds: query.result ?? [] });
  const results: Record<string, Json> = {};
  for (const instance of instances) {
    const output = (await shownOutput(context, instance)) ?? null;
    if (!outputs.has(instance.taskId)) outputs.set(instance.taskId, []);
    outputs.get(instance.taskId)?.push(output);
    results[instance.taskId] = instance.mapIndex < 0 ? output : (outputs.get(instance.taskId) ?? []);
  }
  yield `${JSON.stringify({ state: run.state, results: query.result && results })}\n`;
}

export const waitRoutes = [
  route(
    "GET /api/v2/dags/{dag_id}/dagRuns/{dag_run_id}/wait",
    {
      role: "Viewer",
      summary: "Follow a run to its end",
      query: z.object({
        interval: z.number().min(0.01),
        result: many(text).describe("Tasks whose outputs the last line holds"),
      }),
      mediaType: "application/x-ndjson",
    },
    async ({ context, params, query, http, services }) => {
      const run = await runById(context, params.dag_id, params.dag_run_id);
      return streamedReply(http, progressOf(context, run, query, replyEnd({ http, services })), {
        "content-type": "application/x-ndjson",
      });
    },
  ),
];
