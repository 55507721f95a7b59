import { createHash } from "node:crypto";
import type { V1Container, V1Job } from "@kubernetes/client-node";
import type { Delivery } from "../../model/remote.ts";
import { type PodTemplate, TASK_CONTAINER } from "./pod-template.ts";

export const INSTALLATION_LABEL = "millrace-installation";
export const TOKEN_ANNOTATION = "millrace-token";
/** Leaves room in 63 characters for the hash, and for the suffix of a Pod. */
const READABLE_LENGTH = 40;
/** For a Job whose scheduler is no longer there to delete it. */
const FINISHED_TTL_SECONDS = 86_400;

/** Valid as a name and as a label's value, whatever the id is made of. */
function slug(id: string): string {
  const plain = id.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  return plain.slice(0, READABLE_LENGTH).replace(/^-|-$/g, "") || "task";
}

function taskContainer(container: V1Container, { token, pod }: Delivery): V1Container {
  const { requests, limits } = container.resources ?? {};
  const program = container.args ?? (container.command ? [] : ["millrace"]);
  return {
    terminationMessagePolicy: "FallbackToLogsOnError",
    ...container,
    image: pod?.image ?? container.image,
    // The token names the try and is no secret: only one who can reach the database can use it.
    args: [...program, "worker", `--try=${token}`],
    env: [
      ...(container.env ?? []),
      { name: "MILLRACE_WORKER_NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } },
    ],
    resources: {
      ...container.resources,
      requests: { ...requests, ...pod?.resources?.requests },
      limits: { ...limits, ...pod?.resources?.limits },
    },
  };
}

/** The same try always gives the same name, so the cluster refuses a second Job for it. */
export function jobManifest(template: PodTemplate, installation: string, delivery: Delivery): V1Job {
  const { token, dagId, runId, taskId, mapIndex, tryNumber } = delivery;
  const hash = createHash("sha256").update(`${installation} ${token}`).digest("hex").slice(0, 16);
  const metadata = {
    labels: {
      ...template.metadata?.labels,
      [INSTALLATION_LABEL]: installation,
      "millrace-dag": slug(dagId),
      "millrace-task": slug(taskId),
    },
    annotations: {
      ...template.metadata?.annotations,
      [TOKEN_ANNOTATION]: token,
      "millrace-try": JSON.stringify({ dagId, runId, taskId, mapIndex, tryNumber }),
    },
  };
  const containers = template.spec.containers.map((container) =>
    container.name === TASK_CONTAINER ? taskContainer(container, delivery) : container,
  );
  return {
    metadata: { ...metadata, name: `${slug(`${dagId}-${taskId}`)}-${hash}` },
    spec: {
      // Retries are Millrace's.
      backoffLimit: 0,
      ttlSecondsAfterFinished: FINISHED_TTL_SECONDS,
      template: {
        metadata,
        spec: {
          automountServiceAccountToken: false,
          // A Service called "millrace" would otherwise set MILLRACE_PORT to a URL.
          enableServiceLinks: false,
          ...template.spec,
          restartPolicy: "Never",
          containers,
        },
      },
    },
  };
}
