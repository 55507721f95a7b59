import type { V1Job, V1Pod } from "@kubernetes/client-node";
import type { TryOutcome } from "../../model/tries.ts";
import { plainError } from "../../processes/assignment.ts";
import { TASK_CONTAINER } from "./pod-template.ts";

const IMAGE_REFUSED = ["ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"];
const REGISTRY_BUSY = /QPS exceeded|too ?many ?requests/i;

export type PodVerdict =
  /** `certain` that none of its code runs. If not, and a worker has claimed the try, the heartbeats decide. */
  | { kind: "ended"; outcome: TryOutcome; certain: boolean }
  /** `reason` is why no worker has claimed the try, if none has. */
  | { kind: "pending"; reason: string };

export function failure(name: string, message: string): TryOutcome {
  return { kind: "failed", error: plainError(name, message) };
}

function said(status: { reason?: string; message?: string } | undefined): string {
  return [status?.reason, status?.message?.trim()].filter(Boolean).join(": ");
}

function withoutPod({ metadata, status }: V1Job): PodVerdict {
  if (!status?.failed) {
    return { kind: "pending", reason: `no Pod was made for it. See why with: kubectl describe job ${metadata?.name}` };
  }
  return { kind: "ended", certain: false, outcome: { kind: "lost", reason: "its Pod was deleted" } };
}

/** What a Job and its Pod say of a try that has given no result. */
export function podVerdict(job: V1Job, pod: V1Pod | undefined): PodVerdict {
  if (pod === undefined) return withoutPod(job);
  const { metadata, status = {} } = pod;
  const subject = `Pod ${metadata?.name}`;
  const containers = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  const own = containers.find(({ name }) => name === TASK_CONTAINER)?.state;
  // This reason is given for a container of which the kubelet has lost track.
  const certain = own?.terminated !== undefined && own.terminated.reason !== "ContainerStatusUnknown";
  const ended = (outcome: TryOutcome): PodVerdict => ({ kind: "ended", outcome, certain });

  if (own?.terminated?.reason === "OOMKilled") {
    const limit = pod.spec?.containers.find(({ name }) => name === TASK_CONTAINER)?.resources?.limits?.memory;
    const wayOut = "Hold less data at once, or raise the task's pod.resources.limits.memory.";
    return ended(
      failure("OutOfMemoryError", `${subject} was OOMKilled${limit ? ` at its limit of ${limit}` : ""}. ${wayOut}`),
    );
  }
  const disruption = status.conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
  const over = status.phase === "Failed" || metadata?.deletionTimestamp !== undefined;
  if (over && status.reason === "DeadlineExceeded") return ended(failure("PodError", `${subject}: ${said(status)}`));
  if (metadata?.deletionTimestamp || (over && (disruption || status.reason))) {
    return ended({
      kind: "lost",
      reason: `its ${subject} was evicted (${said(status) || said(disruption) || "deleted"})`,
    });
  }
  const exited = own?.terminated
    ? { name: TASK_CONTAINER, state: own }
    : over && containers.find(({ state }) => state?.terminated?.exitCode);
  if (exited) {
    const { exitCode, message = "" } = exited.state?.terminated ?? {};
    const text = `The container "${exited.name}" of ${subject} exited with code ${exitCode} before it gave a result.\n${message}`;
    return ended(failure("PodError", text.trim()));
  }

  const refused = containers.find(
    ({ state }) => IMAGE_REFUSED.includes(state?.waiting?.reason ?? "") && !REGISTRY_BUSY.test(said(state?.waiting)),
  );
  if (refused) {
    return ended(
      failure("ImagePullError", `${subject} cannot pull the image ${refused.image}. ${said(refused.state?.waiting)}`),
    );
  }
  if (own?.running) return { kind: "pending", reason: `${subject} runs, but has not claimed its try. See its log.` };
  const unscheduled = status.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const why = said(unscheduled ?? containers.find(({ state }) => state?.waiting)?.state?.waiting);
  return { kind: "pending", reason: `${subject} stayed Pending${why && ` (${why})`}` };
}
