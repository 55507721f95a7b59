import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { RemoteChange, WorkerRecord } from "../../src/model/remote.ts";
import { DeposedError } from "../../src/model/store.ts";
import type { TryResult } from "../../src/model/tries.ts";
import { openStore } from "../../src/store/open-store.ts";
import { requestFor } from "../support/bundle.ts";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";

function sending(token: string): RemoteChange {
  const request = requestFor({ hash: "b" } as any, "t", { token });
  return { kind: "send", executor: "bullmq", request, delivery: { ...request, queue: "default", pod: null } };
}

function worker(id: string, beats = 1): WorkerRecord {
  return {
    id,
    name: id,
    beats,
    queues: [],
    capacity: 1,
    running: 0,
    draining: false,
    startedAt: 0,
    seenAt: 0,
    timeoutMs: 1,
  };
}

const success = (token: string): TryResult => ({ token, outcome: { kind: "success" } });

describe.skipIf(!hasPostgres)("a remote try", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.stop());

  async function open() {
    const databaseUrl = await postgres.freshDatabase();
    const store = await openStore({ home: "", databaseUrl, secretKey: "k".repeat(32), leaderTimeoutMs: 120_000 });
    onTestFinished(() => store.close());
    const lock = await store.tryLead({ scope: "all", host: "test", pid: 1, since: 0, dagsFolder: "" });
    const { remote } = store;
    await remote.change([sending("t")]);
    return { remote, lock: lock!, outcome: async () => (await remote.progress(["t"]))[0]?.result?.outcome };
  }

  it("goes to one of those who claim it, however often it is sent", async () => {
    const { remote, outcome } = await open();
    const claims = await Promise.all(["a", "b", "c", "d"].map((id) => remote.claim(worker(id), ["t"])));
    expect(claims.flat()).toHaveLength(1);
    await remote.change([sending("t"), { kind: "settle", result: success("t"), deadWorker: "late" }]);
    expect(await remote.claim(worker("late"), ["t"])).toEqual([]);
    await remote.finish("late", [success("t")]);
    expect(await outcome()).toBeUndefined();
    // A worker that never heard the answer asks again.
    const winner = (await remote.progress(["t"]))[0]!.worker!;
    expect(await remote.claim(worker(winner), ["t"])).toHaveLength(1);
  });

  it("is lost only if its worker is still silent, and then stays lost", async () => {
    const { remote, outcome } = await open();
    await remote.beat(worker("a", 2));
    await remote.claim(worker("a"), ["t"]);
    await remote.change([{ kind: "bury", workerId: "a", beats: 1, reason: "silent" }]);
    expect(await outcome()).toBeUndefined();
    await remote.change([{ kind: "bury", workerId: "a", beats: 2, reason: "silent" }]);
    await remote.finish("a", [success("t")]);
    expect([await outcome(), await remote.held("a")]).toEqual([{ kind: "lost", reason: "silent" }, []]);
  });

  it("cannot be sent by a former leader", async () => {
    const { remote, lock } = await open();
    await lock.release();
    await expect(remote.change([sending("late")])).rejects.toThrow(DeposedError);
    expect(await remote.progress(["late"])).toEqual([]);
  });
});
