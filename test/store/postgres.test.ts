import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { DeposedError } from "../../src/model/store.ts";
import { freePort, hasPostgres, type Postgres, queryOnce, startPostgres } from "../support/postgres.ts";
import { startTcpProxy } from "../support/tcp-proxy.ts";
import { commit, instance, keysOf, LEADER, leading, opened, run, scratchFolder } from "./samples.ts";
import { buildStoreProcess, storeProcess } from "./store-process.ts";

const PATIENT = { timeout: 60_000 };

describe.skipIf(!hasPostgres)("PostgreSQL", () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres({
      settings: { synchronous_commit: "off", default_transaction_isolation: "serializable" },
    });
    return buildStoreProcess();
  });
  afterAll(() => postgres.stop());

  async function behindProxy(databaseUrl: string, leaderTimeoutMs?: number) {
    const proxy = await startTcpProxy(postgres.port);
    const store = await opened({
      databaseUrl: databaseUrl.replace(`:${postgres.port}`, `:${proxy.port}`),
      leaderTimeoutMs,
    });
    onTestFinished(proxy.close);
    return { proxy, store, lock: (await store.tryLead(LEADER))! };
  }

  test("a commit is one round trip, the first included", async () => {
    const { proxy, store } = await behindProxy(await postgres.freshDatabase(), 3_600_000);
    for (const key of [1, 2]) {
      const before = proxy.roundTrips;
      const task = instance(key, "a");
      const replies = [{ id: `${key}`, reply: { result: null }, at: 1 }];
      const outputs = [{ ...task, value: "1" }];
      await commit(store, {
        runs: [run(key)],
        instances: [task],
        removedOnce: [task],
        outputs,
        replies,
        metDeadlines: [key],
      });
      expect(proxy.roundTrips - before).toBe(1);
    }
  });

  test("stores that open together migrate once, and one of them leads", async () => {
    const databaseUrl = await postgres.freshDatabase();
    const stores = await Promise.all(Array.from({ length: 6 }, () => opened({ databaseUrl })));
    const locks = (await Promise.all(stores.map((store) => store.tryLead(LEADER)))).filter((lock) => lock);
    expect(locks).toHaveLength(1);
    await locks[0]!.release();
    expect(await stores[0].leader()).toBeUndefined();
    for (const store of stores) await expect(commit(store, {})).rejects.toThrow(DeposedError);
  });

  test("installations in two schemas have their own tables and locks", async () => {
    const url = await postgres.freshDatabase();
    await queryOnce(url, "create schema one; create schema two");
    const one = await leading({ databaseUrl: `${url}?options=-csearch_path%3Done` });
    const two = await leading({ databaseUrl: `${url}?options=-csearch_path%3Dtwo` });
    await commit(one, { runs: [run(1)] });
    expect([await one.runs.count({}), await two.runs.count({})]).toEqual([1, 0]);
  });

  test("a killed leader's lock is free without any timeout", async () => {
    const databaseUrl = await postgres.freshDatabase();
    const leader = storeProcess({ home: scratchFolder(), databaseUrl, leaderTimeoutMs: 3_600_000 });
    expect([await leader.call("tryLead", LEADER), await leader.commit({ runs: [run(1)] })]).toEqual(["yes", "ok"]);
    leader.child.kill("SIGKILL");
    expect(await (await leading({ databaseUrl })).runs.count({})).toBe(1);
  });

  test("a frozen leader loses the lock, and once thawed writes nothing", async () => {
    const databaseUrl = await postgres.freshDatabase();
    const leader = storeProcess({ home: scratchFolder(), databaseUrl, leaderTimeoutMs: 1500 });
    expect(await leader.call("tryLead", LEADER)).toBe("yes");
    leader.child.kill("SIGSTOP");
    const late = leader.commit({ runs: [run(1)] });
    const standby = await leading({ databaseUrl });
    await commit(standby, { runs: [run(2)] });
    leader.child.kill("SIGCONT");
    expect(await late).toMatch(/^DeposedError/);
    expect(keysOf(await standby.runs.list({}))).toEqual([2]);
  });

  test("a leader that is cut off halfway through a commit gives up, and holds nobody back", async () => {
    const databaseUrl = await postgres.freshDatabase();
    const { proxy, store, lock } = await behindProxy(databaseUrl, 1500);
    proxy.stallAfter(50_000);
    const halfSent = commit(store, { runs: [run(1)], instances: [instance(1, "a", { reason: "x".repeat(100_000) })] });
    await expect(halfSent).rejects.toThrow(DeposedError);
    await lock.lost;
    const standby = await leading({ databaseUrl });
    await commit(standby, { runs: [run(1, { reason: "standby" })] });
    expect(await standby.runs.list({})).toMatchObject([{ reason: "standby" }]);
  });

  test("a commit that loses a deadlock goes again", async () => {
    const databaseUrl = await postgres.freshDatabase();
    const store = await leading({ databaseUrl });
    const pools = ["a", "b", "c"].map((name) => ({ name, slots: 1, description: null }));
    await commit(store, { pools });
    const [gate, rival] = [new pg.Client(databaseUrl), new pg.Client(databaseUrl)];
    const hold = (name: string) => `select from pools where name = '${name}' for update`;
    const waiting = async () => (await queryOnce(databaseUrl, "select from pg_locks where not granted")).length;
    await Promise.all([gate.connect(), rival.connect()]);
    await gate.query(`begin; ${hold("b")}`);
    await rival.query(`begin isolation level read committed; set deadlock_timeout = '1h'; ${hold("c")}`);
    const committed = commit(store, { pools: pools.map((pool) => ({ ...pool, slots: 2 })) });
    await expect.poll(waiting, PATIENT).toBe(1);
    const rivalDone = rival.query(`${hold("a")}; commit`);
    await expect.poll(waiting, PATIENT).toBe(2);
    await Promise.all([gate.end(), committed, rivalDone.then(() => rival.end())]);
    expect((await store.pools()).map(({ slots }) => slots)).toEqual([2, 2, 2, -1]);
  });

  test("the token alone stops a commit, even with both connections whole", async () => {
    const databaseUrl = await postgres.freshDatabase();
    const store = await leading({ databaseUrl });
    await queryOnce(databaseUrl, "update last_leader set token = '0 another'");
    await expect(commit(store, { runs: [run(1)] })).rejects.toThrow("another process leads now");
    expect(await store.runs.count({})).toBe(0);
  });

  test("after a crash of the server, commits are there, reads go on, and the lock and hints come back", async () => {
    const store = await opened({ databaseUrl: await postgres.freshDatabase() });
    const lock = (await store.tryLead(LEADER))!;
    const heard = vi.fn();
    store.onHint("commands", heard);
    await vi.waitUntil(() => heard.mock.calls.length, PATIENT);
    await commit(store, { runs: [run(1)] });
    await postgres.crash();
    heard.mockClear();
    const duringOutage = store.runs.count({});
    await lock.lost;
    await postgres.start();
    expect(await duringOutage).toBe(1);
    await expect(commit(store, {})).rejects.toThrow(DeposedError);
    await store.tryLead(LEADER);
    await commit(store, { runs: [run(2)] });
    await vi.waitUntil(() => heard.mock.calls.length, PATIENT);
  });

  test("a database that cannot be used is refused with the reason, and without the password", async () => {
    const newer = await postgres.freshDatabase();
    await opened({ databaseUrl: newer });
    await queryOnce(newer, "update millrace_schema set version = 99");
    const taken = await postgres.freshDatabase();
    await queryOnce(taken, "create table pools (a int)");
    for (const [url, message] of [
      [newer, /newer release.*version is 99/],
      [taken, /"pools" already exists.*of its own/],
      [await postgres.freshDatabase("template template0 encoding 'LATIN1'"), /encoding LATIN1/],
      [`${newer}_not`, /does not exist.*createdb/],
      [`${newer}?sslmode=yes`, /sslmode=yes/],
      [`${newer}?sslmode=require`, /does not support SSL/],
      [`postgres://millrace@127.0.0.1:${await freePort()}/none`, /Cannot connect.*ECONNREFUSED/],
    ] as const) {
      const error = await opened({ databaseUrl: url.replace("@", ":hunter2@") }).catch((thrown) => thrown);
      expect(error).toMatchObject({ name: "UserError", message: expect.stringMatching(message) });
      expect(error.message).not.toContain("hunter2");
    }
    expect(await queryOnce(taken, "select tablename from pg_tables where schemaname = 'public'")).toHaveLength(1);
  });

  test("without the pg package, the message says what to install", async () => {
    const home = scratchFolder();
    mkdirSync(join(home, "node_modules"));
    symlinkSync(resolve("node_modules/better-sqlite3"), join(home, "node_modules/better-sqlite3"));
    buildStoreProcess(join(home, "main.mjs"));
    const { call } = storeProcess({ home, databaseUrl: await postgres.freshDatabase() }, join(home, "main.mjs"));
    expect(await call("pools")).toMatch(/^UserError.*npm install pg$/);
  });

  test("TLS checks the server's certificate and name, unless told not to", async () => {
    const folder = scratchFolder();
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout server.key -out server.crt";
    const names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", `${request} ${names}`.split(" "), { cwd: folder, stdio: "ignore" });
    const files = Object.fromEntries(
      ["server.key", "server.crt"].map((name) => [name, readFileSync(join(folder, name), "utf8")]),
    );
    files["pg_hba.conf"] = "host postgres all 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 trust\n";
    const secure = await startPostgres({ settings: { ssl: "on" }, files });
    onTestFinished(secure.stop);
    const url = await secure.freshDatabase();
    const byName = url.replace("127.0.0.1", "localhost");
    const authority = `sslrootcert=${join(folder, "server.crt")}`;
    await expect(opened({ databaseUrl: url })).rejects.toThrow("add sslmode=verify-full");
    await expect(opened({ databaseUrl: `${url}?sslmode=require` })).rejects.toThrow(/self.signed.*sslrootcert/);
    await expect(opened({ databaseUrl: `${byName}?sslmode=verify-full&${authority}` })).rejects.toThrow("altnames");
    await expect(opened({ databaseUrl: `${url}?sslrootcert=${folder}/no` })).rejects.toThrow(/Cannot connect.*ENOENT/);
    await opened({ databaseUrl: `${byName}?sslmode=verify-ca&${authority}` });
    await opened({ databaseUrl: `${url}?sslmode=no-verify` });
    const store = await leading({ databaseUrl: `${url}?sslmode=verify-full&${authority}` });
    await commit(store, { runs: [run(1)] });
    expect(await store.runs.count({})).toBe(1);
  });
});
