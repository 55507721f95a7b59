import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { beforeAll, expect, test } from "vitest";
import { openStore } from "../../src/store/open-store.ts";
import { instance, keysOf, LEADER, leading, log, opened, run, scratchFolder } from "./samples.ts";
import { buildStoreProcess, storeProcess } from "./store-process.ts";

beforeAll(() => buildStoreProcess());

test("processes that start together migrate once, one leads, and its death frees the lock", async () => {
  const home = scratchFolder();
  const all = Array.from({ length: 4 }, () => storeProcess({ home }));
  const answers = await Promise.all(all.map(({ call }) => call("tryLead", LEADER)));
  expect(answers.toSorted()).toEqual(["ok", "ok", "ok", "yes"]);
  const leader = all[answers.indexOf("yes")];
  await leader.commit({ runs: [run(1)] });
  const store = await opened({ home });
  expect(await store.leader()).toEqual(LEADER);
  leader.child.kill("SIGKILL");
  await once(leader.child, "exit");
  expect(await store.leader()).toBeUndefined();
  await (await store.tryLead(LEADER))!.release();
  expect(await store.leader()).toBeUndefined();
  expect(await store.runs.count({})).toBe(1);
});

test.runIf(process.platform === "linux")(
  "a commit that finds no room fails whole, and works once there is",
  async () => {
    const home = scratchFolder();
    const { child, commit } = storeProcess({ home });
    const limitFiles = (bytes: number | string) => execFileSync("prlimit", [`--pid=${child.pid}`, `--fsize=${bytes}:`]);
    const large = { runs: [run(2)], outputs: [{ ...instance(2, "a"), value: "1".repeat(3_000_000) }] };
    expect(await commit({ runs: [run(1)] })).toBe("ok");
    limitFiles(1_000_000);
    expect(await commit(large)).toMatch(/Cannot write to .*millrace\.db.*disk may be full/);
    const reader = await opened({ home });
    expect(keysOf(await reader.runs.list({}))).toEqual([1]);
    limitFiles("unlimited");
    expect(await commit(large)).toBe("ok");
    expect(await reader.instances.outputs({ runKeys: [2] })).toHaveLength(1);
  },
);

test("a database from a newer release, or a file that is none, is refused untouched", async () => {
  const home = scratchFolder();
  const path = join(home, "millrace.db");
  await (await openStore({ home })).close();
  new Sqlite(path).exec("pragma journal_mode = delete; pragma user_version = 99").close();
  const before = readFileSync(path);
  await expect(openStore({ home })).rejects.toThrow(/newer release.*version is 99/);
  expect(readFileSync(path).equals(before)).toBe(true);
  writeFileSync(path, "not a database ".repeat(100));
  await expect(openStore({ home })).rejects.toThrow("Restore it from a backup");
  expect(readFileSync(path, "utf8")).toBe("not a database ".repeat(100));
});

test("the home and its files are private, and no secret is in them as text", async () => {
  const home = join(scratchFolder(), "home");
  const store = await leading({ home });
  await store.variables.put([{ key: "password", value: "swordfish", description: null }]);
  await log(store, 1, "line");
  const names = readdirSync(home);
  expect(names).toEqual(expect.arrayContaining(["secret.key", "millrace.db-wal", "logs.db", ".gitignore"]));
  for (const name of ["", ...names]) expect(statSync(join(home, name)).mode & 0o077, name).toBe(0);
  expect(readFileSync(join(home, "millrace.db-wal")).includes("swordfish")).toBe(false);
});
