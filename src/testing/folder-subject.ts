import { existsSync, realpathSync } from "node:fs";
import { describingApart, openStoreIfAny } from "../app/check-folder.ts";
import { limitsOf, type Settings } from "../app/settings.ts";
import { refuseSubfolder } from "../app/subfolder.ts";
import { syncFolder } from "../loader/sync-folder.ts";
import { invariant, UserError } from "../model/errors.ts";
import type { TaskServices } from "../model/task-services.ts";
import type { SecretMasker } from "../model/text/secret-masker.ts";
import { systemClock } from "../model/time/clock.ts";
import type { Context } from "../operations/context.ts";
import { findDag } from "../operations/dags.ts";
import { taskServices } from "../operations/task-services.ts";
import { maskingServices } from "../processes/process-pool.ts";
import { taskEnvironment } from "../processes/task-environment.ts";
import { checkConf } from "../runner/check-conf.ts";
import { importBundle } from "../runner/import-bundle.ts";
import { collect } from "../runner/loaded-file.ts";
import { openMemoryStore } from "../store/open-store.ts";
import type { TestSubject } from "./test-subject.ts";

/** A DAG of the DAG folder, as it is on the disk now, with a view of the installation that is only read. */
export interface FolderSubject extends TestSubject {
  /** The installation's history and secrets, under the catalog of the disk. */
  installation: Context;
  services: TaskServices;
  /** Never that of a real run or another test, so that no idempotency key is either. */
  runId: string;
}

function neverAsked(): never {
  throw new Error("broken invariant: a test changes no stored state");
}

/** Imports the DAG into this process, where a debugger can reach it, and leaves it a task's environment. */
export async function folderSubject(settings: Settings, dagId: string, masker: SecretMasker): Promise<FolderSubject> {
  refuseSubfolder(settings);
  if (!existsSync(settings.dags)) {
    throw new UserError(`There is no DAG folder at ${settings.dags}. Go to your project, or name it with --dags.`);
  }
  const dagsFolder = realpathSync(settings.dags);
  const limits = limitsOf(settings);
  const store = await openMemoryStore();
  const { catalog } = store;
  await describingApart(settings, (describe) =>
    syncFolder({ dagsFolder, catalog, describe, limits, clock: systemClock, pausedByDefault: false }),
  );
  const installation: Context = {
    store: { ...((await openStoreIfAny(settings)) ?? (await openMemoryStore())), catalog },
    clock: systemClock,
    actor: "the test",
    limits,
    env: { ...process.env },
    checkConf: (_, conf) => checkConf(loaded, dagId, conf),
    send: neverAsked,
    until: neverAsked,
  };
  const { version } = await findDag(installation, dagId).catch(async (error) => {
    await installation.store.close();
    throw error;
  });
  const bundle = await catalog.bundle(version.bundle);
  invariant(bundle, "a version's bundle is stored");
  const inherited = taskEnvironment(process.env, masker);
  for (const name of Object.keys(process.env)) if (!(name in inherited)) delete process.env[name];
  const loaded = collect(await importBundle(bundle, dagsFolder, { forDebugger: true }), bundle.file, dagsFolder);
  // Listeners hear of the installation's runs, and this is none of them.
  const files = (await catalog.files()).map((file) => ({ ...file, listeners: [] }));
  await catalog.save({ files, bundles: [], versions: [], removedFiles: [], dags: [] });
  const unmasked = taskServices(() => installation);
  const services = { ...unmasked, ...maskingServices(unmasked, masker) };
  return { store, loaded, version, installation, services, runId: `test__${new Date().toISOString()}` };
}
