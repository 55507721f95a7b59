import { hasPostgres } from "../../test/support/postgres.ts";
import { hasPrograms } from "../../test/support/servers.ts";
import { AIRFLOW_WORKLOADS, dbos, withAirflow, withPostgres, withRedis } from "../peers/peers.ts";
import { withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import { compare, type Figures, figuresOf, millrace, STANDARD, STANDARD_DAGS } from "../workloads.ts";

function onPostgres(env: Record<string, string>, workers: number): Promise<Figures> {
  return withPostgres((url) =>
    withProject(
      STANDARD_DAGS,
      async (project) => {
        await project.app();
        for (let count = 0; count < workers; count++) await project.service(["worker"], /The worker takes/);
        return figuresOf(millrace(project), STANDARD);
      },
      { ...env, MILLRACE_DATABASE_URL: url },
    ),
  );
}

export const suite: Suite = async function* (peers) {
  if (!hasPostgres) return;
  const local = await onPostgres({}, 0);
  yield* compare(" on PostgreSQL", local, peers.has("dbos") ? await dbos() : undefined, { chain: 1, fan: 2, runs: 2 });

  if (!hasPrograms("redis-server")) return;
  const remote = await withRedis(["--save", ""], (port) =>
    onPostgres({ MILLRACE_EXECUTOR: "bullmq", MILLRACE_REDIS_URL: `redis://127.0.0.1:${port}` }, 1),
  );
  const airflow = peers.has("airflow") && (await withAirflow(({ ask }) => figuresOf(ask, AIRFLOW_WORKLOADS, 3)));
  yield* compare(" on PostgreSQL with a BullMQ worker", remote, airflow ? ["airflow", airflow] : undefined, {
    fan: 100,
    runs: 100,
  });
};
