import {
  ApiException,
  BatchV1Api,
  type ConfigurationOptions,
  CoreV1Api,
  KubeConfig,
  Observable,
  type V1Job,
  type V1Pod,
} from "@kubernetes/client-node";
import { UserError } from "../../model/errors.ts";

const REQUEST_TIMEOUT_MS = 15_000;
/** Where the client turns when it finds no configuration, and where Millrace's own web server is. */
const UNCONFIGURED = "http://localhost:8080";

const WITH_TIMEOUT: ConfigurationOptions = {
  middlewareMergeStrategy: "append",
  middleware: [
    {
      pre(request) {
        request.setSignal(AbortSignal.timeout(REQUEST_TIMEOUT_MS));
        return new Observable(Promise.resolve(request));
      },
      post: (response) => new Observable(Promise.resolve(response)),
    },
  ],
};

/** The API server's answer, when it is no. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** `harmless` is a status that means that it was done already. */
function explain(error: unknown, harmless?: number): void {
  if (!(error instanceof ApiException)) throw error;
  if (error.code === harmless) return;
  const body = typeof error.body === "string" && error.body.startsWith("{") ? JSON.parse(error.body) : error.body;
  throw new Refusal(error.code, body?.message ?? `HTTP ${error.code}`);
}

/** All that Millrace asks of Kubernetes. */
export interface Cluster {
  createJob(job: V1Job): Promise<void>;
  deleteJob(name: string): Promise<void>;
  list(labelSelector: string): Promise<{ jobs: V1Job[]; pods: V1Pod[] }>;
}

/** Finds the cluster as `kubectl` does. */
export function openCluster(chosenNamespace: string | undefined): Cluster {
  const config = new KubeConfig();
  config.loadFromDefault();
  if ((config.getCurrentCluster()?.server ?? UNCONFIGURED) === UNCONFIGURED) {
    throw new UserError("The kubernetes executor finds no cluster. Run the scheduler in a Pod, or set KUBECONFIG.");
  }
  const namespace = chosenNamespace ?? config.getContextObject(config.getCurrentContext())?.namespace ?? "default";
  const batch = config.makeApiClient(BatchV1Api);
  const core = config.makeApiClient(CoreV1Api);
  return {
    async createJob(body) {
      await batch.createNamespacedJob({ namespace, body }, WITH_TIMEOUT).catch((error) => explain(error, 409));
    },
    async deleteJob(name) {
      await batch
        .deleteNamespacedJob({ namespace, name, propagationPolicy: "Background" }, WITH_TIMEOUT)
        .catch((error) => explain(error, 404));
    },
    async list(labelSelector) {
      const jobs = await batch.listNamespacedJob({ namespace, labelSelector }, WITH_TIMEOUT).catch(explain);
      const pods = await core.listNamespacedPod({ namespace, labelSelector }, WITH_TIMEOUT).catch(explain);
      return { jobs: jobs?.items ?? [], pods: pods?.items ?? [] };
    },
  };
}
