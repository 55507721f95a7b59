import { hasPostgres, queryOnce } from "../../test/support/postgres.ts";
import { hasPrograms } from "../../test/support/servers.ts";
import { cpuMs } from "../measure.ts";
import { AIRFLOW_WORKLOADS, dbos, withAirflow, withPostgres, withRedis } from "../peers/peers.ts";
import { type Project, withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";
import { compare, type Figures, figuresOf, millrace, runs, STANDARD, STANDARD_DAGS, taskCount } from "../workloads.ts";

type Env = Record<string, string>;

function onPostgres<T>(url: string, env: Env, use: (project: Project) => Promise<T>): Promise<T> {
  const withWorker = async (project: Project): Promise<T> => {
    await project.app();
    if (env.MILLRACE_EXECUTOR) await project.service(["worker"], /The worker takes/);
    return use(project);
  };
  return withProject(STANDARD_DAGS, withWorker, { ...env, MILLRACE_DATABASE_URL: url });
}

const figures = (env: Env): Promise<Figures> =>
  withPostgres((url) => onPostgres(url, env, (project) => figuresOf(millrace(project), STANDARD)));

/** Each round trip is a transaction, and so is each notification that a listener takes. */
function costs(label: string, env: Env): Promise<Row[]> {
  const workload = runs(1000);
  return withPostgres(async (url) => {
    const leaderMs = await onPostgres(url, env, async (project) => {
      await project.runMs(workload.name, workload.runs);
      const before = cpuMs([process.pid]);
      await project.runMs(workload.name, workload.runs);
      return cpuMs([process.pid]) - before;
    });
    const [{ count }] = await queryOnce(
      url,
      "select xact_commit as count from pg_stat_database where datname = current_database()",
    );
    return [
      { measure: `Database round trips${label}`, value: count / (2 * taskCount(workload)), unit: "per task" },
      {
        measure: `What one core of the leader could do${label}`,
        value: (1000 * taskCount(workload)) / leaderMs,
        unit: "tasks/s",
      },
    ];
  });
}

export const suite: Suite = async function* (peers) {
  if (!hasPostgres) return;
  const local = " on PostgreSQL";
  yield* compare(local, await figures({}), peers.has("dbos") ? await dbos() : undefined, { chain: 1, fan: 2, runs: 2 });
  yield* await costs(local, {});

  if (!hasPrograms("redis-server")) return;
  const remote = " on PostgreSQL with a BullMQ worker";
  const [ours, cost] = await withRedis(["--save", ""], async (port) => {
    const env = { MILLRACE_EXECUTOR: "bullmq", MILLRACE_REDIS_URL: `redis://127.0.0.1:${port}` };
    return [await figures(env), await costs(remote, env)] as const;
  });
  const airflow = peers.has("airflow") && (await withAirflow(({ ask }) => figuresOf(ask, AIRFLOW_WORKLOADS, 3)));
  yield* compare(remote, ours, airflow ? ["airflow", airflow] : undefined, { fan: 100, runs: 100 });
  yield* cost;
};
