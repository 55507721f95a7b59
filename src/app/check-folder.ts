import { existsSync } from "node:fs";
import { join } from "node:path";
import { type FolderFile, loadFolder } from "../loader/load-folder.ts";
import { DEFAULT_POOL } from "../model/defaults.ts";
import type { Finding } from "../model/findings.ts";
import type { DagSpec } from "../model/spec.ts";
import type { TaskServices } from "../model/task-services.ts";
import { findingsOf, loadFinding } from "../operations/findings.ts";
import { HOME_FILES } from "../store/home.ts";
import { limitsOf, type Settings } from "./settings.ts";
import { processPool } from "./wire-pool.ts";

export interface FolderCheck {
  files: FolderFile[];
  findings: Finding[];
}

/** Loads every file anew, with no store. Only a try could ask for services, logs or a stored bundle. */
async function loadApart(settings: Settings): Promise<FolderFile[]> {
  const pool = processPool(settings, {
    bundle: async () => undefined,
    services: {} as TaskServices,
    logs: { append: async () => {} },
  });
  try {
    return await loadFolder({ dagsFolder: settings.dags, describe: (bundle) => pool.describe(bundle) });
  } finally {
    await pool.close();
  }
}

/** The store is opened only to read its pools, and never made. */
async function lintWithPools(settings: Settings, dags: DagSpec[]): Promise<Finding[]> {
  const { home, databaseUrl, secretKey } = settings;
  const usesPools = dags.some(({ tasks }) =>
    tasks.some(({ pool, poolSlots }) => pool !== DEFAULT_POOL || poolSlots > 1),
  );
  const hasStore = databaseUrl !== undefined || existsSync(join(home, HOME_FILES.state));
  if (!usesPools || !hasStore) return findingsOf({ store: null }, ...dags);
  const { openStore } = await import("../store/open-store.ts");
  const store = await openStore({ home, databaseUrl, secretKey, limits: limitsOf(settings) });
  try {
    return await findingsOf({ store }, ...dags);
  } finally {
    await store.close();
  }
}

/** All that is wrong in the DAG folder, in the order of files and lines. */
export async function checkFolder(settings: Settings): Promise<FolderCheck> {
  const files = await loadApart(settings);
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
  findings.sort(
    ({ place: a }, { place: b }) => (a?.file ?? "").localeCompare(b?.file ?? "") || (a?.line ?? 0) - (b?.line ?? 0),
  );
  return { files, findings };
}
