import type { V1Job, V1Pod } from "@kubernetes/client-node";
import type { Delivery } from "../../model/remote.ts";
import { formatDuration } from "../../model/time/duration.ts";
import type { Carrier, CarrierHost } from "../remote/carrier.ts";
import { type Cluster, Refusal } from "./cluster.ts";
import { INSTALLATION_LABEL, jobManifest, TOKEN_ANNOTATION } from "./job-manifest.ts";
import type { PodTemplate } from "./pod-template.ts";
import { failure, podVerdict } from "./pod-verdict.ts";

const REQUESTS_AT_ONCE = 8;
/** Asking again would get the same answer, unless it is about a quota. */
const FINAL_STATUSES = [400, 403, 404, 422];

export interface KubernetesOptions {
  cluster: Cluster;
  template: PodTemplate;
  pendingTimeoutMs: number;
}

function tokenOf({ metadata }: V1Job | V1Pod): string {
  return metadata?.annotations?.[TOKEN_ANNOTATION] ?? "";
}

async function inLanes<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  const lane = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, lane));
}

/** Makes a Job for each try. A result comes through the store, so the cluster is only asked about Pods that give none. */
export function kubernetesCarrier(
  { cluster, template, pendingTimeoutMs }: KubernetesOptions,
  host: CarrierHost,
): Carrier {
  let withJob = new Set<string>();
  /** In monotonic time, by token. */
  const pendingSince = new Map<string, number>();

  function keepWaiting(token: string, reason: string): void {
    const since = pendingSince.get(token) ?? performance.now();
    pendingSince.set(token, since);
    if (performance.now() - since < pendingTimeoutMs) return;
    const message = `It did not start within ${formatDuration(pendingTimeoutMs)} (MILLRACE_KUBERNETES_PENDING_TIMEOUT): ${reason}`;
    host.settle({ token, outcome: failure("PodPendingError", message) });
  }

  async function create(delivery: Delivery): Promise<void> {
    const { token } = delivery;
    try {
      await cluster.createJob(jobManifest(template, host.installation, delivery));
      withJob.add(token);
    } catch (error) {
      if (!(error instanceof Refusal && FINAL_STATUSES.includes(error.status))) throw error;
      const reason = `Kubernetes refused its Job: ${error.message}`;
      if (error.message.includes("exceeded quota")) keepWaiting(token, reason);
      else host.settle({ token, outcome: failure("JobRefusedError", reason) });
    }
  }

  return {
    deliver: (deliveries) =>
      inLanes(
        deliveries.filter(({ token }) => !withJob.has(token)),
        create,
      ),
    async review(readTries) {
      const { jobs, pods } = await cluster.list(`${INSTALLATION_LABEL}=${host.installation}`);
      // Read second: a try is stored before its Job is made, so a Job without one is over.
      const tries = new Map((await readTries()).map((found) => [found.token, found]));
      withJob = new Set(jobs.map(tokenOf));
      for (const token of pendingSince.keys()) if (!tries.has(token)) pendingSince.delete(token);

      // A Job that was deleted by hand and made again may have the old one's Pod beside its own.
      const podOf = new Map(pods.map((pod) => [pod.metadata?.ownerReferences?.[0]?.uid, pod]));
      const spent: string[] = [];
      for (const job of jobs) {
        const token = tokenOf(job);
        if (!tries.has(token)) {
          spent.push(job.metadata?.name ?? "");
          continue;
        }
        const pod = podOf.get(job.metadata?.uid);
        const verdict = podVerdict(job, pod);
        if (verdict.kind === "pending" && tries.get(token)?.delivery) keepWaiting(token, verdict.reason);
        if (verdict.kind !== "ended") continue;
        host.settle({ token, outcome: verdict.outcome }, verdict.certain ? pod?.metadata?.name : undefined);
      }
      await inLanes(spent, cluster.deleteJob);
    },
    async close() {},
  };
}
