import type { ConnectionRecord, VariableRecord } from "../model/records.ts";
import type { ChangeSet, Store } from "../model/store.ts";
import { accountStore } from "./account-store.ts";
import { catalogStore } from "./catalog-store.ts";
import { commandStore } from "./command-store.ts";
import { writesOf } from "./commit.ts";
import { commitHints } from "./commit-hints.ts";
import type { Backend } from "./database.ts";
import { instanceStore } from "./instance-store.ts";
import type { Keyring } from "./keyring.ts";
import { lastIds } from "./last-ids.ts";
import { logStore, removeLogs } from "./log-store.ts";
import { onceStore } from "./once-store.ts";
import { assetStore, auditStore, backfillStore, callbackStore, listPools } from "./record-stores.ts";
import { remoteStore } from "./remote-store.ts";
import { runStore } from "./run-store.ts";
import { searchStore } from "./search/search-store.ts";
import { oneOf, sql } from "./sql.ts";
import { countHistory, removeHistory } from "./upkeep/history.ts";
import { tidy } from "./upkeep/tidy.ts";
import { Vault } from "./vault.ts";

const HINT_GAP_MS = 40;

export function assembleStore(
  backend: Backend,
  keyring: Keyring,
  logKeepBytes: number,
  hintGapMs = HINT_GAP_MS,
): Store {
  const { db, logDb } = backend;
  const catalog = catalogStore(db);
  const logs = logStore(logDb, logKeepBytes);
  const vault = new Vault(db, keyring);
  const audit = auditStore(db);
  const committed = commitHints(backend, hintGapMs);
  const edited = (): void => backend.hint("edits");

  const commit = (changes: ChangeSet): Promise<void> =>
    backend.commit(writesOf(changes), changes.replies.length > 0 ? "replies" : undefined);

  async function commitRemovals(changes: ChangeSet): Promise<void> {
    const ofDags = await db.query<{ key: number }>(
      sql`select key from runs where ${oneOf("dag_id", changes.removedDags)}`,
    );
    await commit(changes);
    if (changes.removedDags.length > 0) catalog.forgetVersions();
    await logs.flush();
    // Logs may be in another file. The commit stands if this fails, and housekeeping removes logs that have no run.
    await logDb.write([removeLogs([...changes.removedRuns, ...ofDags.map((run) => run.key)])]).catch(() => {});
  }

  return {
    async commit(changes) {
      const removesRuns = changes.removedRuns.length > 0 || changes.removedDags.length > 0;
      await (removesRuns ? commitRemovals(changes) : commit(changes));
      committed.send();
    },
    tryLead: backend.tryLead,
    leader: backend.leader,
    onHint: backend.onHint,
    lastIds: () => lastIds(db),
    pools: () => listPools(db),
    runs: runStore(db),
    instances: instanceStore(db),
    once: onceStore(db),
    catalog: { ...catalog, save: (update) => catalog.save(update).then(edited) },
    commands: commandStore(backend),
    callbacks: callbackStore(db),
    backfills: backfillStore(db),
    assets: assetStore(db),
    audit: { ...audit, add: (record) => audit.add(record).then(edited) },
    variables: vault.store<VariableRecord>("variable", (variable) => variable.key),
    connections: vault.store<ConnectionRecord>("connection", (connection) => connection.connId),
    logs,
    upkeep: {
      tidy: (options) => tidy(backend, options),
      countHistory: (range) => countHistory(db, range),
      removeHistory: (range) => removeHistory(db, range),
      rotateKey: () => vault.rotate(),
    },
    remote: remoteStore(backend),
    accounts: accountStore(db),
    search: searchStore(backend.searchDb ?? db),
    async close() {
      committed.flush();
      await logs.flush();
      await backend.close();
    },
  };
}
