import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Describe } from "../loader/load-files.ts";
import { type FolderFile, loadFolder } from "../loader/load-folder.ts";
import { DEFAULT_POOL } from "../model/defaults.ts";
import type { Finding } from "../model/findings.ts";
import type { DagSpec } from "../model/spec.ts";
import { byPlace } from "../model/spec.ts";
import type { Store } from "../model/store.ts";
import type { TaskServices } from "../model/task-services.ts";
import { findingsOf, loadFinding } from "../operations/findings.ts";
import { HOME_FILES } from "../store/home.ts";
import { limitsOf, type Settings } from "./settings.ts";
import { refuseSubfolder } from "./subfolder.ts";
import { processPool } from "./wire-pool.ts";

export interface FolderCheck {
  files: FolderFile[];
  findings: Finding[];
}

/** Lends a way to describe bundles with no store. Only a try could ask for services, logs or a stored bundle. */
export async function describingApart<T>(settings: Settings, use: (describe: Describe) => Promise<T>): Promise<T> {
  const pool = processPool(settings, {
    bundle: async () => undefined,
    services: {} as TaskServices,
    logs: { append: async () => {} },
  });
  try {
    return await use((bundle) => pool.describe(bundle));
  } finally {
    await pool.close();
  }
}

/** The installation's store, for a command that only reads it and must not make one. */
export async function openStoreIfAny(settings: Settings): Promise<Store | null> {
  const { home, databaseUrl, secretKey } = settings;
  if (databaseUrl === undefined && !existsSync(join(home, HOME_FILES.state))) return null;
  const { openStore } = await import("../store/open-store.ts");
  return openStore({ home, databaseUrl, secretKey, limits: limitsOf(settings) });
}

async function lintWithPools(settings: Settings, dags: DagSpec[]): Promise<Finding[]> {
  const usesPools = dags.some(({ tasks }) =>
    tasks.some(({ pool, poolSlots }) => pool !== DEFAULT_POOL || poolSlots > 1),
  );
  const store = usesPools ? await openStoreIfAny(settings) : null;
  try {
    return await findingsOf({ store }, ...dags);
  } finally {
    await store?.close();
  }
}

/** All that is wrong in the DAG folder, in the order of files and lines. */
export async function checkFolder(settings: Settings): Promise<FolderCheck> {
  refuseSubfolder(settings);
  const files = await describingApart(settings, (describe) => loadFolder({ dagsFolder: settings.dags, describe }));
  // Each file that imports a broken one has the same problem.
  const problems = new Map(
    files.flatMap(({ description }) => description.problems).map((one) => [JSON.stringify(one), one]),
  );
  const findings = [
    ...[...problems.values()].map(loadFinding),
    ...(await lintWithPools(
      settings,
      files.flatMap(({ description }) => description.dags),
    )),
  ];
  findings.sort(byPlace);
  return { files, findings };
}
