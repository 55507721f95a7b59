import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { parseAllDocuments } from "yaml";
import { freePort } from "./postgres.ts";
import { eventually, ROOT } from "./project.ts";
import { hasPrograms, startServer } from "./servers.ts";

export const hasKubernetes = hasPrograms("etcd", "kube-apiserver", "kube-controller-manager");

export const CORE = "/api/v1/namespaces/millrace";
export const JOBS = "/apis/batch/v1/namespaces/millrace/jobs";

function deployedObjects(): any[] {
  const folder = join(ROOT, "deploy/kubernetes");
  const texts = readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
  return texts.flatMap((yaml) => parseAllDocuments(yaml).map((document) => document.toJS()));
}

function collectionOf({ apiVersion, kind, metadata }: any): string {
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  return `${group}${metadata.namespace ? `/namespaces/${metadata.namespace}` : ""}/${kind.toLowerCase()}s`;
}

/** A control plane on loopback, with deploy/kubernetes applied. `kubeconfig` has only the scheduler's rights. */
export async function startKubernetes() {
  const folder = mkdtempSync(join(tmpdir(), "millrace-kubernetes-"));
  const write = (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const origin = `https://127.0.0.1:${await freePort()}`;
  const [etcd, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const [admin, scheduler] = [randomUUID(), randomUUID()];
  const authority = join(folder, "apiserver.crt");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = write("accounts.key", privateKey.export({ type: "sec1", format: "pem" }));
  const users = `${admin},admin,1,system:masters\n${scheduler},system:serviceaccount:millrace:scheduler,2\n`;
  const configFor = (token: string) =>
    write(
      `${token}.json`,
      JSON.stringify({
        "current-context": "test",
        clusters: [{ name: "test", cluster: { server: origin, "certificate-authority": authority } }],
        users: [{ name: "test", user: { token } }],
        contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace: "millrace" } }],
      }),
    );
  const start = (name: string, flags: Record<string, string>) =>
    startServer(
      name,
      Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`),
    );

  /** As the administrator. A refusal or a warning is thrown. */
  async function call(method: string, path: string, body?: unknown): Promise<any> {
    const type = method === "PATCH" ? "application/strategic-merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${admin}`, "content-type": type };
    const sent = request(origin + path, { method, headers, ca: readFileSync(authority) });
    const [response] = await once(sent.end(JSON.stringify(body)), "response");
    const answer = await text(response);
    if (response.statusCode >= 300 || response.headers.warning) throw new Error(response.headers.warning ?? answer);
    return answer.startsWith("{") ? JSON.parse(answer) : answer;
  }

  const servers = [
    start("etcd", {
      "data-dir": join(folder, "etcd"),
      "listen-client-urls": etcd,
      "advertise-client-urls": etcd,
      "listen-peer-urls": peer,
      "initial-advertise-peer-urls": peer,
      "initial-cluster": `default=${peer}`,
      "unsafe-no-fsync": "true",
    }),
  ];
  await servers[0]!.says("ready to serve client requests");
  servers.push(
    start("kube-apiserver", {
      "etcd-servers": etcd,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": new URL(origin).port,
      "cert-dir": folder,
      "token-auth-file": write("users.csv", users),
      "authorization-mode": "RBAC",
      "service-account-issuer": origin,
      "service-account-key-file": key,
      "service-account-signing-key-file": key,
      "service-cluster-ip-range": "10.0.0.0/24",
      "endpoint-reconciler-type": "none",
      "watch-cache": "false",
    }),
  );
  await servers[1]!.says("Serving securely");
  await eventually(() => call("GET", "/readyz"));
  servers.push(
    start("kube-controller-manager", {
      kubeconfig: configFor(admin),
      controllers: "job,garbagecollector",
      "leader-elect": "false",
      "secure-port": "0",
    }),
  );
  const objects = deployedObjects();
  for (const object of objects) await call("POST", `${collectionOf(object)}?fieldValidation=Strict`, object);

  return {
    call,
    kubeconfig: configFor(scheduler),
    podTemplate: write("pod.yaml", objects.find(({ metadata }) => metadata.name === "pod-template").data["pod.yaml"]),
    async stop() {
      await Promise.all(servers.map((server) => server.kill()));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Kubernetes = Awaited<ReturnType<typeof startKubernetes>>;
