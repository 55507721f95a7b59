import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { opened, scratchFolder } from "./samples.ts";

const variable = (key: string) => ({ key, value: `value of ${key}`, description: null });
const [OLD, NEW] = ["o".repeat(32), "n".repeat(32)];

test("rotating a key file is seen by other processes, and loses no write that races it", async () => {
  const home = scratchFolder();
  const [one, other] = [await opened({ home }), await opened({ home })];
  await one.variables.put([variable("a")]);
  await Promise.all([one.upkeep.rotateKey(), other.variables.put([variable("b")])]);
  const keys = readFileSync(join(home, "secret.key"), "utf8").split(/\s+/).filter(Boolean);
  expect(keys).toHaveLength(2);
  // As an editor on Windows would save it.
  writeFileSync(join(home, "secret.key"), `\uFEFF${keys[1]}\r\n`);
  expect(await other.variables.list()).toEqual([variable("a"), variable("b")]);
});

test("a key in the setting is rotated by naming both", async () => {
  const home = scratchFolder();
  const before = await opened({ home, secretKey: OLD });
  await before.variables.put([variable("a")]);
  await expect(before.upkeep.rotateKey()).rejects.toThrow('"NEW,OLD"');
  expect(await (await opened({ home, secretKey: `${NEW}, ${OLD}` })).upkeep.rotateKey()).toMatchObject({ secrets: 1 });
  expect(await (await opened({ home, secretKey: NEW })).variables.get("a")).toEqual(variable("a"));
  await expect(before.variables.get("a")).rejects.toThrow("holds a different key");
  await expect((await opened({ home, secretKey: "short" })).variables.get("a")).rejects.toThrow("at least 32");
});

test("without its key nothing is read or overwritten, and there is a way on", async () => {
  const home = scratchFolder();
  const store = await opened({ home });
  await store.variables.put([variable("a")]);
  rmSync(join(home, "secret.key"));
  await expect(store.variables.list()).rejects.toThrow("secret.key is missing");
  await expect(store.variables.put([variable("b")])).rejects.toThrow("secret.key is missing");
  await store.variables.remove("a");
  await store.variables.put([variable("b")]);
  expect(await store.variables.list()).toEqual([variable("b")]);
});

test("a value that was moved to another name does not open", async () => {
  const home = scratchFolder();
  const store = await opened({ home });
  await store.variables.put([variable("a")]);
  new Sqlite(join(home, "millrace.db")).exec("update secrets set name = 'b'").close();
  await expect(store.variables.get("b")).rejects.toThrow("changed outside Millrace");
});
