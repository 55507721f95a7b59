import { readFile } from "node:fs/promises";
import type { Carrier, CarrierHost } from "../executors/remote/carrier.ts";
import { RemoteExecutor } from "../executors/remote/remote-executor.ts";
import { messageOf, UserError } from "../model/errors.ts";
import type { Executor } from "../model/executor.ts";
import type { ExecutorName } from "../model/spec.ts";
import { withPackages } from "../model/system/optional-package.ts";
import type { App } from "./app.ts";
import { SETTINGS, type Setting, type SettingName, type Settings } from "./settings.ts";

type RemoteName = Exclude<ExecutorName, "local">;
type OpenCarrier = (host: CarrierHost) => Carrier;

export function requireSetting<Name extends SettingName>(
  settings: Settings,
  name: Name,
  user: string,
): NonNullable<Settings[Name]> {
  const value = settings[name];
  if (value !== undefined) return value;
  const { variable, description }: Setting = SETTINGS[name];
  throw new UserError(
    `${user} needs ${variable}, which is not set: ${description.replace(/^./, (first) => first.toLowerCase())}.`,
  );
}

export function withBullmq<Module>(imported: Promise<Module>): Promise<Module> {
  return withPackages("The bullmq executor", ["bullmq", "ioredis"], imported);
}

async function loadBullmq(url: string): Promise<OpenCarrier> {
  const { bullmqCarrier } = await withBullmq(import("../executors/bullmq/carrier.ts"));
  return (host) => bullmqCarrier(url, host);
}

async function loadKubernetes(file: string, settings: Settings): Promise<OpenCarrier> {
  const { parsePodTemplate } = await import("../executors/kubernetes/pod-template.ts");
  const text = await readFile(file, "utf8").catch((error) => {
    throw new UserError(`${SETTINGS.podTemplate.variable} cannot be read: ${messageOf(error)}`);
  });
  const template = parsePodTemplate(text, file);
  const [{ openCluster }, { kubernetesCarrier }] = await withPackages(
    "The kubernetes executor",
    ["@kubernetes/client-node@1.4"],
    Promise.all([import("../executors/kubernetes/cluster.ts"), import("../executors/kubernetes/carrier.ts")]),
  );
  const cluster = openCluster(settings.namespace);
  return (host) => kubernetesCarrier({ cluster, template, pendingTimeoutMs: settings.pendingTimeoutMs }, host);
}

/** Throws for a setting that is missing. What it returns rejects for a package, file or cluster that is. */
function carrierLoader(settings: Settings, name: RemoteName): () => Promise<OpenCarrier> {
  const user = `The ${name} executor`;
  requireSetting(settings, "databaseUrl", user);
  const place = requireSetting(settings, name === "bullmq" ? "redisUrl" : "podTemplate", user);
  return () => (name === "bullmq" ? loadBullmq(place) : loadKubernetes(place, settings));
}

/** Refuses a default executor that is not set up, before each task would fail of it. */
export async function checkExecutor(settings: Settings): Promise<void> {
  if (settings.executor !== "local") await carrierLoader(settings, settings.executor)();
}

export function remoteExecutor(app: Pick<App, "settings" | "store" | "report">, name: RemoteName): Executor {
  const { settings, store, report } = app;
  const load = carrierLoader(settings, name);
  const { workerTimeoutMs } = settings;
  return new RemoteExecutor({
    name,
    store,
    report,
    workerTimeoutMs,
    openCarrier: async (host) => (await load())(host),
  });
}
