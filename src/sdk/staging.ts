import { mkdir, mkdtemp, open, readdir, rename, rm, rmdir, stat } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { errorCode, UserError } from "../model/errors.ts";
import { isRunning } from "../model/system/process-table.ts";
import { isAbsence } from "./disk-text.ts";

/** Where a folder waits between being moved away and its successor's arrival. */
const REPLACED = "replaced";

async function unless<T>(expected: (error: unknown) => boolean, action: Promise<T>): Promise<T | undefined> {
  return action.catch((error) => (expected(error) ? undefined : Promise.reject(error)));
}

const isOccupied = (error: unknown): boolean => ["ENOTEMPTY", "EEXIST"].includes(errorCode(error));

async function flush(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

async function flushAll(path: string, isFolder: boolean): Promise<void> {
  for (const entry of isFolder ? await readdir(path, { withFileTypes: true }) : []) {
    if (entry.isFile() || entry.isDirectory()) await flushAll(join(path, entry.name), entry.isDirectory());
  }
  await flush(path);
}

/** Removes one writer's place. If it stopped in mid-swap, the old folder goes back first. */
async function clearAway(place: string, target: string): Promise<void> {
  await unless((error) => isAbsence(error) || isOccupied(error), rename(join(place, REPLACED), target));
  await rm(place, { recursive: true, force: true });
}

async function swapIn(staged: string, target: string, place: string, isFolder: boolean): Promise<void> {
  const made = await unless(isAbsence, stat(staged));
  if (made === undefined)
    throw new UserError(`Nothing was written for ${target}. Write to the path that you are given.`);
  const existing = await unless(isAbsence, stat(target));
  if (existing !== undefined && existing.isDirectory() !== isFolder) {
    throw new UserError(`${target} is a ${isFolder ? "file" : "folder"}, so it was not replaced.`);
  }
  await flushAll(staged, isFolder);
  if (isFolder && existing) await rename(target, join(place, REPLACED));
  await rename(staged, target);
  await flush(dirname(target));
}

async function replace<T>(path: string, isFolder: boolean, write: (staged: string) => T): Promise<Awaited<T>> {
  const target = resolve(path);
  if (path === "" || `${process.cwd()}/`.startsWith(join(target, "/"))) {
    throw new UserError(`"${path}" holds the working folder, so it is not replaced. Is a part of the path missing?`);
  }
  // Beside the target, so that a rename reaches it; hidden, so that readers of partitions pass it over.
  const staging = join(dirname(target), `.${basename(target)}.staging`);
  await mkdir(staging, { recursive: true });
  const place = await mkdtemp(join(staging, `${hostname()}@${process.pid}@`));
  try {
    for (const name of await readdir(staging)) {
      const [host, pid] = name.split("@");
      if (host === hostname() && !isRunning(Number(pid))) await clearAway(join(staging, name), target);
    }
    const staged = join(place, "new", basename(target));
    await mkdir(isFolder ? staged : dirname(staged), { recursive: true });
    const result = await write(staged);
    await swapIn(staged, target, place, isFolder);
    return result;
  } finally {
    await clearAway(place, target);
    await unless((error) => isAbsence(error) || isOccupied(error), rmdir(staging));
  }
}

/**
 * Has `write` make a file at a staging path, and then puts it at `path` in one step. Readers see the old file or the
 * new one, and a failure leaves the old. Resolves to what `write` does.
 */
export function replaceFile<T>(path: string, write: (stagedFile: string) => T): Promise<Awaited<T>> {
  return replace(path, false, write);
}

/** As `replaceFile`, for a partition: `write` fills an empty folder, which replaces the old one with all its files. */
export function replaceFolder<T>(path: string, write: (stagedFolder: string) => T): Promise<Awaited<T>> {
  return replace(path, true, write);
}
