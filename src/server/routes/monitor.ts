import { z } from "zod";
import { isoTime } from "../../model/runs.ts";
import { schedulerHealth } from "../../operations/overview.ts";
import { stateMetricsText } from "../metrics/state-metrics.ts";
import { route } from "../route.ts";
import { maybeTime, text } from "../schemas/fields.ts";

const status = z.enum(["healthy", "unhealthy"]);
const health = z.object({
  metadatabase: z.object({ status }),
  scheduler: z.object({ status, latest_scheduler_heartbeat: maybeTime }),
  triggerer: z.object({ status: z.null(), latest_triggerer_heartbeat: z.null() }),
  dag_processor: z.object({ status, latest_dag_processor_heartbeat: maybeTime }),
});

export const monitorRoutes = [
  route(
    "GET /api/v2/monitor/health",
    { role: "anyone", summary: "Whether the database and the scheduler work", reply: health },
    async ({ context, services }) => {
      const found = await schedulerHealth(context, services.trouble()).catch(() => undefined);
      const scheduler = found?.healthy ? "healthy" : "unhealthy";
      // A held lock shows that its scheduler is alive now.
      const heartbeat = found?.leader?.scope === "all" ? isoTime(context.clock.now()) : null;
      return {
        metadatabase: { status: found ? "healthy" : "unhealthy" },
        scheduler: { status: scheduler, latest_scheduler_heartbeat: heartbeat },
        triggerer: { status: null, latest_triggerer_heartbeat: null },
        dag_processor: { status: scheduler, latest_dag_processor_heartbeat: heartbeat },
      } as const;
    },
  ),
  route(
    "GET /api/v2/version",
    { role: "anyone", summary: "Millrace's version", reply: z.object({ version: text, git_version: z.null() }) },
    async ({ services }) => ({ version: services.version, git_version: null }),
  ),
  route(
    "GET /metrics",
    { role: "Viewer", summary: "Metrics for Prometheus", mediaType: "text/plain" },
    async ({ context, services, http }) =>
      http.body(services.metrics.text() + (await stateMetricsText(context, services.trouble())), 200, {
        "content-type": "text/plain; version=0.0.4; charset=utf-8",
      }),
  ),
];
