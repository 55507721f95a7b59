import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CatalogUpdate, DagRecord, DagVersion, FileRecord } from "../model/catalog.ts";
import { digest } from "./digest.ts";
import type { Fingerprint } from "./fingerprint.ts";
import type { FolderChanges, SyncOptions } from "./folder-changes.ts";
import { type FileLoad, loadFiles } from "./load-files.ts";
import { type Claim, duplicateProblem, pickOwners } from "./ownership.ts";

/** A file that fails slowly rests this many times as long, so that one that hangs does not hold up every command. */
const REST_FACTOR = 20;
const QUICK_LOAD_MS = 5000;

type Listing = CatalogUpdate["dags"][number];

/** The little that is kept of a loaded file once its bundle and versions are stored. */
interface Outcome {
  record: Omit<FileRecord, "fingerprint">;
  fingerprint: Fingerprint;
  claims: (Claim & { listing: Listing; sourceLine: string | null })[];
}

function outcomeOf(load: FileLoad, update: CatalogUpdate, changes: FolderChanges, options: SyncOptions): Outcome {
  const { file, bundle, description } = load;
  const { dags, listeners, problems } = description;
  const loadedAt = options.clock.now();
  const fingerprint = changes.disk.fingerprint(load.dependencies);
  if (bundle !== null && problems.length > 0) {
    fingerprint.retryAt = loadedAt + (load.tookMs < QUICK_LOAD_MS ? 0 : Math.round(load.tookMs * REST_FACTOR));
  }
  if (bundle === null || dags.length + listeners.length === 0) {
    const lastGood = problems.length > 0 ? changes.known.get(file) : undefined;
    const kept = { bundle: lastGood?.bundle ?? null, listeners: lastGood?.listeners ?? [] };
    return { record: { path: file, ...kept, problems, loadedAt }, fingerprint, claims: [] };
  }

  update.bundles.push(bundle);
  const claims = dags.map((spec) => {
    const version: DagVersion = { id: digest([bundle.hash, spec]), bundle: bundle.hash, spec };
    update.versions.push(version);
    const { id: dagId, place, schedule, timezone, tags } = spec;
    const paused = spec.isPausedUponCreation ?? options.pausedByDefault;
    const shown = { schedule, timezone, tags, description: spec.description };
    const listing = { dagId, file, version: version.id, ...shown, stale: false, loadedAt, paused };
    // Copied, since a slice would keep the whole source in memory.
    const sourceLine = place?.line ? structuredClone(bundle.sources[place.file]?.split("\n", place.line).pop()) : null;
    return { dagId, file, place, listing, sourceLine: sourceLine ?? null };
  });
  return { record: { path: file, bundle: bundle.hash, listeners, problems, loadedAt }, fingerprint, claims };
}

/** Whether a DAG that its file no longer gives is only broken, and not taken out. The problems to blame note it. */
async function isBroken(dag: DagRecord, outcome: Outcome, root: string, options: SyncOptions): Promise<boolean> {
  const { problems } = outcome.record;
  if (problems.some(({ dagId }) => dagId === dag.dagId)) return true;
  let causes = problems.filter(({ dagId }) => dagId === null);
  if (causes.length === 0) return false;
  const declaredIn = (await options.catalog.version(dag.version))?.spec.place?.file ?? "";
  // One made by `dagsFrom` stands or falls with its own file, whatever is wrong with the others.
  if (/\.(ya?ml|json)$/.test(declaredIn)) {
    if (!existsSync(join(root, declaredIn))) return false;
    if (outcome.claims.length > 0) causes = causes.filter(({ place }) => place.file === declaredIn);
  }
  for (const cause of causes) {
    cause.holdsBack ??= [];
    cause.holdsBack.push(dag.dagId);
  }
  return causes.length > 0;
}

/** The file that goes on holding each id, and the DAGs that no file holds. */
async function settleHolders(
  dags: DagRecord[],
  outcomes: Map<string, Outcome>,
  changes: FolderChanges,
  options: SyncOptions,
): Promise<{ holders: Map<string, string>; released: DagRecord[] }> {
  const removed = new Set(changes.removed);
  const claimed = new Set([...outcomes.values()].flatMap(({ claims }) => claims.map((c) => `${c.file}\0${c.dagId}`)));
  const holders = new Map<string, string>();
  const released: DagRecord[] = [];
  for (const dag of dags) {
    if (dag.stale) continue;
    const outcome = outcomes.get(dag.file);
    const holds = outcome
      ? claimed.has(`${dag.file}\0${dag.dagId}`) || (await isBroken(dag, outcome, changes.found.root, options))
      : !removed.has(dag.file);
    if (holds) holders.set(dag.dagId, dag.file);
    else released.push(dag);
  }
  return { holders, released };
}

const visibleOf = (record: Omit<FileRecord, "fingerprint"> | undefined): string =>
  JSON.stringify([record?.bundle ?? null, record?.problems ?? []]);

/**
 * Loads what changed. Bundles and versions are stored as they come, which alters nothing, since their names are
 * their hashes. Files and DAGs follow in one transaction: whichever of two processes saves last leaves a true
 * picture of what it read, with the fingerprints that show the next sync whether that is out of date.
 */
export async function storeChanges(changes: FolderChanges, options: SyncOptions): Promise<boolean> {
  const { catalog } = options;
  const outcomes = new Map<string, Outcome>();
  const emptyUpdate = (): CatalogUpdate => ({ bundles: [], versions: [], files: [], removedFiles: [], dags: [] });
  let update = emptyUpdate();
  for await (const batch of loadFiles(changes.found.root, changes.toLoad, options.describe)) {
    if (update.bundles.length > 0) await catalog.save(update);
    update = emptyUpdate();
    for (const load of batch) outcomes.set(load.file, outcomeOf(load, update, changes, options));
  }

  const before = await catalog.dags();
  const { holders, released } = await settleHolders(before, outcomes, changes, options);
  const owners = pickOwners(
    [...outcomes.values()].flatMap(({ claims }) => claims),
    holders,
  );
  const current = new Map(before.filter(({ stale }) => !stale).map(({ dagId, version }) => [dagId, version]));
  let changed = changes.removed.length > 0;
  for (const { record, fingerprint, claims } of outcomes.values()) {
    const rivals = new Set<string>();
    for (const { listing, sourceLine, ...claim } of claims) {
      const owner = owners.get(claim.dagId) ?? claim.file;
      if (owner !== claim.file) rivals.add(owner);
      else update.dags.push(listing);
      changed ||= owner === claim.file && current.get(claim.dagId) !== listing.version;
      record.problems.push(...duplicateProblem(claim, owners).map((problem) => ({ ...problem, sourceLine })));
    }
    if (rivals.size > 0) fingerprint.rivals = [...rivals];
    update.files.push({ ...record, fingerprint: JSON.stringify(fingerprint) });
    changed ||= visibleOf(record) !== visibleOf(changes.known.get(record.path));
  }
  const gone = released.filter(({ dagId }) => !owners.has(dagId)).map((dag) => ({ ...dag, stale: true }));
  await catalog.save({
    ...update,
    files: [...update.files, ...changes.refreshed],
    removedFiles: changes.removed,
    dags: [...update.dags, ...gone],
  });
  return changed || gone.length > 0;
}
