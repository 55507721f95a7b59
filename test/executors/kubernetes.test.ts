import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { startKubelet } from "../support/kubelet.ts";
import { CORE, hasKubernetes, JOBS, type Kubernetes, startKubernetes } from "../support/kubernetes.ts";
import { isAlive } from "../support/pool.ts";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { createProject, eventually } from "../support/project.ts";
import { hasRedis, startRedis } from "../support/redis.ts";
import { adoptionSuite, executorSuite } from "./executor-suite.ts";
import { openSite } from "./site.ts";

describe.skipIf(!hasPostgres || !hasKubernetes)("the kubernetes executor, with deploy/'s role and pod template", () => {
  let postgres: Postgres;
  let cluster: Kubernetes;
  beforeAll(async () => {
    [cluster, postgres] = await Promise.all([startKubernetes(), startPostgres()]);
    await cluster.call("POST", `${CORE}/secrets`, { metadata: { name: "millrace" } });
    vi.stubEnv("KUBECONFIG", cluster.kubeconfig);
  });
  afterAll(() => Promise.all([postgres.stop(), cluster.stop()]));

  const setSecret = (stringData: object) => cluster.call("PATCH", `${CORE}/secrets/millrace`, { stringData });
  const list = async (path: string): Promise<any[]> => (await cluster.call("GET", path)).items;

  async function open(settings = {}) {
    const site = await openSite(postgres, "kubernetes", {
      MILLRACE_KUBERNETES_POD_TEMPLATE: cluster.podTemplate,
      ...settings,
    });
    await setSecret(site.env);
    const kubelet = startKubelet(cluster, site.project);
    site.cleanUps.push(kubelet.stop, () => cluster.call("DELETE", `${JOBS}?propagationPolicy=Background`));
    return { ...site, kubelet };
  }

  executorSuite(open);
  adoptionSuite(open);

  it("makes a valid Job for any id, with the task's image and no secret, and cleans up", async () => {
    const { start, env } = await open();
    const pod = { image: "reports:2", resources: { limits: { memory: "2Gi" } } };
    const running = start("gated", { runId: "manual__2026-03-09T00:00:00+01:00 ü" }, { pod });
    const odd = ["_Ünï.côde_", "日本語", "x".repeat(250)].map((id) => start(id, { dagId: id }));
    const { spec } = await cluster.call("GET", `${CORE}/pods/${await running.worker()}`);
    expect(spec.containers).toMatchObject([
      { image: "reports:2", resources: { limits: { memory: "2Gi" }, requests: { cpu: "250m" } } },
    ]);
    expect(JSON.stringify(await list(JOBS))).not.toMatch(new RegExp(`postgres:|${env.MILLRACE_SECRET_KEY}`));
    for (const one of odd) expect((await one.outcome()).error.message).toContain("but does not in this process");
    running.open();
    await running.outcome();
    await eventually(async () => (await list(JOBS)).length + (await list(`${CORE}/pods`)).length === 0);
  });

  it("counts an eviction as a lost try, and OOMKilled as a failure", async () => {
    const { start, kubelet } = await open();
    const [evicted, hungry] = [start("gated"), start("gated")];
    const [pid] = await Promise.all([evicted.pid(), hungry.pid()]);
    const name = await evicted.worker();
    await cluster.call("POST", `${CORE}/pods/${name}/eviction`, {
      apiVersion: "policy/v1",
      kind: "Eviction",
      metadata: { name },
    });
    await kubelet.outOfMemory(await hungry.worker());
    expect([(await evicted.outcome()).kind, isAlive(pid)]).toEqual(["lost", false]);
    expect((await hungry.outcome()).error.message).toContain("was OOMKilled at its limit of 1Gi");
  });

  it("fails a try whose Pod cannot start, with the reason", async () => {
    const { start } = await open();
    await setSecret({ MILLRACE_DATABASE_URL: "nonsense" });
    const tries = [
      start("echo", {}, { pod: { image: "missing" } }),
      start("echo", {}, { pod: { resources: { limits: { memory: "lots" } } } }),
      start("echo"),
    ];
    expect(await Promise.all(tries.map(async (one) => (await one.outcome()).error.message))).toEqual([
      expect.stringContaining("cannot pull the image missing"),
      expect.stringMatching(/refused its Job.*quantities must match/),
      expect.stringMatching(/exited with code 2 .*MILLRACE_DATABASE_URL/s),
    ]);
  });

  it("fails a try whose Pod stays Pending", async () => {
    const { start } = await open({ MILLRACE_KUBERNETES_PENDING_TIMEOUT: "500ms" });
    const pod = { resources: { requests: { cpu: "100" } } };
    // On a busy machine, the time may be up before there is a Pod.
    await eventually(async () => {
      const { error } = await start("echo", {}, { pod }).outcome();
      return /did not start within 500ms.*Insufficient cpu/.test(error.message);
    });
  });

  it.skipIf(!hasRedis)("shares a DAG with the other executors", async () => {
    const redis = await startRedis();
    const env = { MILLRACE_DATABASE_URL: await postgres.freshDatabase(), MILLRACE_REDIS_URL: redis.url };
    const source = `import { dag } from "millrace";
      export const mixed = dag("mixed");
      const here = () => process.env.MILLRACE_WORKER_NAME ?? "scheduler";
      const a = mixed.task("a", () => [here()]);
      const b = mixed.task("b", { executor: "bullmq", queue: "big", inputs: { a } }, ({ inputs }) => [...inputs.a, here()]);
      mixed.task("c", { executor: "kubernetes", inputs: { b } }, ({ inputs }) => console.log(...inputs.b, here()));`;
    const project = createProject(
      { "dags/mixed.ts": source },
      { ...env, MILLRACE_KUBERNETES_POD_TEMPLATE: cluster.podTemplate },
    );
    await setSecret(env);
    const kubelet = startKubelet(cluster, project);
    project.spawn("worker --queues big", { env: { MILLRACE_WORKER_NAME: "worker" } });
    await project.ok("run mixed --date 2026-03-09");
    expect((await project.ok("tasks logs mixed c 2026-03-09")).stdout).toMatch(/^scheduler worker mixed-c-/m);
    expect(await list(JOBS)).toEqual([]);
    await Promise.all([kubelet.stop(), redis.stop()]);
  });

  it("fails a try when the pod template is wrong", async () => {
    const { start } = await open({ MILLRACE_KUBERNETES_POD_TEMPLATE: cluster.kubeconfig });
    expect((await start("echo").outcome()).error.message).toContain("has no image");
  });
});
