import { setTimeout as sleep } from "node:timers/promises";
import { CORE, type Kubernetes } from "./kubernetes.ts";
import type { Project, Running } from "./project.ts";

/**
 * Stands in for the kubelet and the cluster's scheduler: it runs each Pod's command in `project`, with the Pod's
 * environment, and reports as they would. Its one node has less than 100 CPUs, and no image called `missing`.
 */
export function startKubelet({ call }: Kubernetes, project: Project) {
  const seen = new Set<string>();
  const containers = new Map<string, { running: Running; reason?: string }>();
  const endings: Promise<unknown>[] = [];
  let stopped = false;

  const report = (name: string, status: object) => call("PATCH", `${CORE}/pods/${name}/status`, { status });
  const statusOf = ({ name, image }: any, state: object) => [
    { name, image, imageID: "", ready: false, restartCount: 0, state },
  ];

  async function environment(pod: any): Promise<Record<string, string>> {
    const { envFrom = [], env = [] } = pod.spec.containers[0];
    const all: Record<string, string> = {};
    for (const { secretRef, configMapRef } of envFrom) {
      const { data } = await call(
        "GET",
        `${CORE}/${secretRef ? "secrets" : "configmaps"}/${(secretRef ?? configMapRef).name}`,
      );
      for (const [name, value] of Object.entries<string>(data)) all[name] = secretRef ? atob(value) : value;
    }
    for (const { name, value, valueFrom } of env) {
      all[name] = value ?? pod.metadata[valueFrom.fieldRef.fieldPath.replace("metadata.", "")];
    }
    return all;
  }

  async function admit(pod: any) {
    const { name } = pod.metadata;
    const [container] = pod.spec.containers;
    if (Number(container.resources.requests.cpu) >= 100) {
      const why = { reason: "Unschedulable", message: "0/1 nodes are available: 1 Insufficient cpu." };
      return report(name, { conditions: [{ type: "PodScheduled", status: "False", ...why }] });
    }
    if (container.image === "missing") {
      const waiting = { reason: "ImagePullBackOff", message: 'Back-off pulling image "missing"' };
      return report(name, { containerStatuses: statusOf(container, { waiting }) });
    }
    await call("POST", `${CORE}/pods/${name}/binding`, { metadata: { name }, target: { kind: "Node", name: "node" } });
    await report(name, { phase: "Running", containerStatuses: statusOf(container, { running: {} }) });
    const [program, ...words] = container.args;
    if (program !== "millrace") throw new Error(`The image has no program "${program}".`);
    const running = project.spawn(words, { env: await environment(pod) });
    containers.set(name, { running });
    const ending = running.finished.then(async ({ code, stderr }) => {
      const reason = containers.get(name)?.reason ?? (code === 0 ? "Completed" : "Error");
      const state = { running: null, terminated: { exitCode: code ?? 137, reason, message: stderr } };
      await report(name, { phase: code === 0 ? "Succeeded" : "Failed", containerStatuses: statusOf(container, state) });
      containers.delete(name);
    });
    endings.push(ending);
  }

  async function remove(name: string) {
    const child = containers.get(name)?.running.child;
    if (child === undefined) await call("DELETE", `${CORE}/pods/${name}?gracePeriodSeconds=0`);
    else if (!child.killed) child.kill("SIGTERM");
  }

  const loop = (async () => {
    for (; !stopped; await sleep(50)) {
      for (const pod of (await call("GET", `${CORE}/pods`)).items) {
        const { name, deletionTimestamp } = pod.metadata;
        const work = deletionTimestamp ? remove(name) : seen.has(name) ? undefined : admit(pod);
        seen.add(name);
        // A Pod may be deleted at any moment.
        await work?.catch((error) => /NotFound|Conflict/.test(error.message) || Promise.reject(error));
      }
    }
  })();

  return {
    /** As the kernel does to a container that passes its memory limit. */
    async outOfMemory(name: string) {
      const container = containers.get(name)!;
      container.reason = "OOMKilled";
      await container.running.signal("SIGKILL");
    },
    async stop() {
      stopped = true;
      await loop;
      for (const { running } of containers.values()) running.child.kill("SIGKILL");
      await Promise.all(endings);
    },
  };
}
