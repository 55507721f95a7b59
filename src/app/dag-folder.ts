import { existsSync, realpathSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import type { SyncOptions } from "../loader/folder-changes.ts";
import { syncFolder } from "../loader/sync-folder.ts";
import type { FolderWatch } from "../loader/watch-folder.ts";
import { messageOf, UserError } from "../model/errors.ts";
import type { Leader } from "../model/store.ts";
import { systemClock } from "../model/time/clock.ts";
import { HOME_FILES } from "../store/home.ts";
import type { App } from "./app.ts";
import { limitsOf, type Settings } from "./settings.ts";
import { refuseSubfolder } from "./subfolder.ts";

function syncOptions(app: App): SyncOptions {
  return {
    dagsFolder: app.settings.dags,
    catalog: app.store.catalog,
    describe: async (bundle) => (await app.pool()).describe(bundle),
    warmUp: async () => (await app.pool()).warmUp("describe"),
    clock: systemClock,
    limits: limitsOf(app.settings),
    pausedByDefault: app.settings.pausedByDefault,
  };
}

/** Whether the settings point at anything that exists. */
export function isProject({ dags, home, databaseUrl }: Settings): boolean {
  return databaseUrl !== undefined || existsSync(dags) || existsSync(join(home, HOME_FILES.state));
}

/** Refuses before anything is opened, so that a command typed in the wrong folder leaves no home behind. */
export function requireProject(settings: Settings): void {
  if (isProject(settings)) return;
  refuseSubfolder(settings);
  throw new UserError(
    `There is no DAG folder at ${settings.dags}. ` +
      'Go to your project, name the folder with --dags, or make one with "millrace init".',
  );
}

function readsFolder({ host, dagsFolder = "" }: Leader, folder: string): boolean {
  return host === hostname() && existsSync(dagsFolder) && realpathSync(dagsFolder) === realpathSync(folder);
}

/**
 * Loads the files that changed, so that a command sees the code that is on the disk now.
 * Where this process cannot see the folder that the catalog is from, the catalog stands as it is.
 */
export async function syncDags(app: App, reload?: SyncOptions["reload"]): Promise<void> {
  const { store, settings } = app;
  const leader = await store.leader();
  const scheduler = leader?.scope === "all" ? leader : undefined;
  if (scheduler !== undefined) {
    if (!existsSync(settings.dags)) return;
    if (!readsFolder(scheduler, settings.dags)) {
      const theirs = `${scheduler.dagsFolder} on ${scheduler.host}`;
      return app.report(`The scheduler loads its DAGs from ${theirs}, so ${settings.dags} is not read.`);
    }
  } else if (!existsSync(settings.dags) && (await store.catalog.files()).length > 0) {
    return app.report(`There is no DAG folder at ${settings.dags}, so the DAGs are as they were last loaded.`);
  }
  // Tasks run in the scheduler's environment, so a difference in this one is no reason to load a file.
  const { changed } = await syncFolder({ ...syncOptions(app), reload, ignoreEnv: scheduler !== undefined });
  if (changed) await app.tell({ type: "reload" });
}

/** Keeps the catalog and the engine up to date with the folder. */
export async function watchDags(app: App, onChange: () => Promise<void>): Promise<FolderWatch> {
  const { watchFolder } = await import("../loader/watch-folder.ts");
  const onError = (error: unknown): void => app.report(`The DAG folder could not be read: ${messageOf(error)}`);
  return watchFolder({
    ...syncOptions(app),
    onChange: () => void app.tell({ type: "reload" }).then(onChange).catch(onError),
    onError,
  });
}
