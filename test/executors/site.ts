import { onTestFinished } from "vitest";
import { openApp } from "../../src/app/app.ts";
import { remoteExecutor } from "../../src/app/executors.ts";
import { readSettings } from "../../src/app/settings.ts";
import { localExecutor } from "../../src/executors/local.ts";
import type { ExecutorName } from "../../src/model/spec.ts";
import type { Placement, TryRequest, TryResult } from "../../src/model/tries.ts";
import { decodeValue } from "../../src/model/values.ts";
import { bundleOf, requestFor } from "../support/bundle.ts";
import type { Postgres } from "../support/postgres.ts";
import { eventually, Project } from "../support/project.ts";

const TASKS = `
  import { SkipTask } from "millrace";
  d.task("echo", ({ params }) => { console.log("hello"); return params; });
  d.task("throw", () => { throw new RangeError("too far"); });
  d.task("skip", () => { throw new SkipTask("no data"); });
  d.task("exit", () => process.exit(3));
  d.task("secret", async (ctx) => { console.log(await ctx.variable("api_token")); return Object.keys(process.env); });
  d.task("gated", async ({ params: { gate } }) => {
    fs.appendFileSync(gate + ".starts", "x");
    console.log("up", process.pid);
    while (!fs.existsSync(gate)) await sleep(10);
  });`;

/** An installation on PostgreSQL in which the test takes the engine's place. Its workers have no DAG files. */
export async function openSite(postgres: Postgres, name: ExecutorName, settings: Record<string, string> = {}) {
  const env = {
    MILLRACE_DATABASE_URL: await postgres.freshDatabase(),
    MILLRACE_SECRET_KEY: "k".repeat(32),
    ...settings,
  };
  const project = new Project();
  const reports: string[] = [];
  // The scheduler looks often, while workers keep their default timeout.
  const own = readSettings({ home: project.path("home") }, { ...env, MILLRACE_WORKER_TIMEOUT: "900ms" });
  const app = await openApp({ ...own, leaderTimeoutMs: 120_000 }, { report: (message) => reports.push(message) });
  const { store } = app;
  await store.tryLead({ scope: "all", host: "test", pid: process.pid, since: 0, dagsFolder: project.dir });

  async function addBundle(source: string) {
    const bundle = await bundleOf(project.dir, source);
    await store.catalog.save({ bundles: [bundle], versions: [], files: [], removedFiles: [], dags: [] });
    return bundle;
  }
  const bundle = await addBundle(TASKS);

  const workers = new Map<string, string | undefined>();
  const results = new Map<string, TryResult>();
  async function connect() {
    const made = name === "local" ? localExecutor(await app.pool()) : remoteExecutor(app, name);
    made.connect({
      started: (token, worker) => workers.set(token, worker),
      finished(result) {
        results.set(result.token, result);
        made.acknowledge(result.token);
      },
    });
    return made;
  }
  let executor = await connect();
  const cleanUps: (() => Promise<unknown>)[] = [];
  onTestFinished(async () => {
    await executor.close();
    for (const cleanUp of cleanUps) await cleanUp();
    await app.close();
    await project.remove();
  });

  const outcomeOf = async (token: string): Promise<any> => (await eventually(() => results.get(token))).outcome;

  function start(taskId: string, fields: Partial<TryRequest> = {}, placement: Partial<Placement> = {}) {
    const request = requestFor(bundle, taskId, fields);
    const { token } = request;
    request.conf ??= { gate: project.path(token) };
    executor.start(request, { queue: "default", pod: null, ...placement });
    const log = async () => Buffer.from((await store.logs.read(request, 0, 1e6)).bytes).toString();
    return {
      token,
      log,
      outcome: () => outcomeOf(token),
      output: async (): Promise<any> => decodeValue((await outcomeOf(token)).output),
      hasEnded: () => results.has(token),
      worker: () => eventually(() => workers.has(token)).then(() => workers.get(token)!),
      stop: () => executor.stop(token, "it was cleared"),
      /** For `gated`: its process id, once it runs. */
      pid: async () => Number((await eventually(async () => /up (\d+)/.exec(await log())))[1]),
      open: () => project.write(token),
      starts: () => project.read(`${token}.starts`).length,
    };
  }

  /** Closes the executor, and has a new one adopt these tries. */
  async function restart(tokens: string[], meanwhile?: () => Promise<unknown>) {
    await executor.close();
    await meanwhile?.();
    executor = await connect();
    for (const token of tokens) executor.adopt(token);
  }

  return { env, project, store, reports, cleanUps, start, restart, outcomeOf, addBundle };
}

export type Site = Awaited<ReturnType<typeof openSite>>;
