import { assetRoutes } from "../airflow/asset-routes.ts";
import { backfillRoutes } from "../airflow/backfill-routes.ts";
import { clearRoutes } from "../airflow/clear-routes.ts";
import { codeRoutes } from "../airflow/code-routes.ts";
import { connectionRoutes } from "../airflow/connection-routes.ts";
import { dagRoutes } from "../airflow/dag-routes.ts";
import { eventLogRoutes } from "../airflow/event-log-routes.ts";
import { instanceListRoutes } from "../airflow/instance-list-routes.ts";
import { instanceRoutes } from "../airflow/instance-routes.ts";
import { logRoutes } from "../airflow/log-routes.ts";
import { poolRoutes } from "../airflow/pool-routes.ts";
import { runRoutes } from "../airflow/run-routes.ts";
import { variableRoutes } from "../airflow/variable-routes.ts";
import { waitRoutes } from "../airflow/wait-routes.ts";
import { xcomRoutes } from "../airflow/xcom-routes.ts";
import { openApiDocument } from "../openapi.ts";
import { type Route, route } from "../route.ts";
import { monitorRoutes } from "./monitor.ts";
import { signInRoutes } from "./sign-in.ts";
import { accountRoutes } from "./ui-accounts.ts";
import { uiActionRoutes } from "./ui-actions.ts";
import { eventRoutes } from "./ui-events.ts";
import { uiViewRoutes } from "./ui-views.ts";

let document: string | undefined;

export const ROUTES: Route[] = [
  ...signInRoutes,
  ...monitorRoutes,
  route("GET /openapi.json", { role: "anyone", summary: "These routes in OpenAPI 3.1" }, async ({ services, http }) => {
    document ??= JSON.stringify(openApiDocument(ROUTES, services.version));
    return http.body(document, 200, { "content-type": "application/json" });
  }),
  ...dagRoutes,
  ...codeRoutes,
  ...runRoutes,
  ...waitRoutes,
  ...instanceListRoutes,
  ...instanceRoutes,
  ...logRoutes,
  ...xcomRoutes,
  ...clearRoutes,
  ...backfillRoutes,
  ...poolRoutes,
  ...variableRoutes,
  ...connectionRoutes,
  ...assetRoutes,
  ...eventLogRoutes,
  ...eventRoutes,
  ...uiViewRoutes,
  ...uiActionRoutes,
  ...accountRoutes,
];
