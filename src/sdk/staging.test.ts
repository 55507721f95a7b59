import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { replaceFile, replaceFolder } from "./staging.ts";

let root: string;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "millrace-staging-"));
  return () => rmSync(root, { recursive: true });
});

const listing = () => readdirSync(root, { recursive: true }).sort();
const fail = () => Promise.reject(new Error("disk full"));

test("a file shows only once it is whole, and a failure leaves the old one", async () => {
  const path = join(root, "out/a.csv");
  await replaceFile(path, (staged) => writeFileSync(staged, "old"));
  await expect(replaceFile(path, (staged) => fail().finally(() => writeFileSync(staged, "ha")))).rejects.toThrow(
    "disk full",
  );
  const seen = await replaceFile(path, (staged) => {
    writeFileSync(staged, "new");
    return readFileSync(path, "utf8");
  });
  expect([seen, readFileSync(path, "utf8"), listing()]).toEqual(["old", "new", ["out", "out/a.csv"]]);
});

test("a folder is replaced with all its files", async () => {
  const path = join(root, "day=1");
  await replaceFolder(path, (staged) => writeFileSync(join(staged, "old"), ""));
  await replaceFolder(path, (staged) => writeFileSync(join(staged, "new"), ""));
  expect(listing()).toEqual(["day=1", "day=1/new"]);
});

test("after a crash in mid-swap, the next call puts the old folder back and tidies up", async () => {
  const place = join(root, ".day=1.staging", `${hostname()}@${spawnSync("true").pid}@abcdef`);
  for (const left of ["replaced/old", "new/day=1/half"]) mkdirSync(join(place, left), { recursive: true });
  await expect(replaceFolder(join(root, "day=1"), fail)).rejects.toThrow("disk full");
  expect(listing()).toEqual(["day=1", "day=1/old"]);
});

test("mistakes lose nothing", async () => {
  mkdirSync(join(root, "folder/kept"), { recursive: true });
  await expect(replaceFile(join(root, "a"), () => {})).rejects.toThrow("Nothing was written");
  await expect(replaceFile(join(root, "folder"), (staged) => writeFileSync(staged, ""))).rejects.toThrow("is a folder");
  await expect(replaceFolder("", fail)).rejects.toThrow("working folder");
  expect(listing()).toEqual(["folder", "folder/kept"]);
});
