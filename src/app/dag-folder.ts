import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { SyncOptions } from "../loader/folder-changes.ts";
import { syncFolder } from "../loader/sync-folder.ts";
import type { FolderWatch } from "../loader/watch-folder.ts";
import { systemClock } from "../model/clock.ts";
import { messageOf, UserError } from "../model/errors.ts";
import { HOME_FILES } from "../store/home.ts";
import type { App } from "./app.ts";
import { limitsOf, type Settings } from "./settings.ts";

function syncOptions(app: App): SyncOptions {
  return {
    dagsFolder: app.settings.dags,
    catalog: app.store.catalog,
    describe: async (bundle) => (await app.pool()).describe(bundle),
    clock: systemClock,
    limits: limitsOf(app.settings),
    pausedByDefault: app.settings.pausedByDefault,
  };
}

/** Refuses before anything is opened, so that a command typed in the wrong folder leaves no home behind. */
export function requireProject({ dags, home, databaseUrl }: Settings): void {
  if (databaseUrl !== undefined || existsSync(dags) || existsSync(join(home, HOME_FILES.state))) return;
  throw new UserError(
    `There is no DAG folder at ${dags}. Go to your project, name the folder with --dags, or make one with "millrace init".`,
  );
}

const isSameFolder = (a: string, b: string): boolean => existsSync(a) && realpathSync(a) === realpathSync(b);

/**
 * Loads the files that changed, so that a command sees the code that is on the disk now.
 * Where this process cannot see the folder that the catalog is from, the catalog stands as it is.
 */
export async function syncDags(app: App, reload?: SyncOptions["reload"]): Promise<void> {
  const { store, settings } = app;
  if (!existsSync(settings.dags) && (await store.catalog.files()).length > 0) return;
  const leader = await store.leader();
  const scheduled = leader?.scope === "all" ? leader.dagsFolder : undefined;
  if (scheduled !== undefined && existsSync(settings.dags) && !isSameFolder(scheduled, settings.dags)) {
    app.report(`The scheduler loads its DAGs from ${scheduled}, so ${settings.dags} is not read.`);
    return;
  }
  // Tasks run in the scheduler's environment, so a difference in this one is no reason to load a file.
  const { changed } = await syncFolder({ ...syncOptions(app), reload, ignoreEnv: scheduled !== undefined });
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
