import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, onTestFinished } from "vitest";
import type { Project } from "./project.ts";

const BYTES = 24 * 1024 * 1024;
const mounting = (folder: string, then: string) => [
  ...["--user", "--map-root-user", "--mount", "sh", "-c"],
  ...[`mount -t tmpfs -o size=${BYTES} none "$0" && ${then}`, folder],
];

/** For `describe.skipIf`. */
export const canMount = spawnSync("unshare", mounting(tmpdir(), "true")).status === 0;
if (!canMount) console.warn("SKIPPING the tests of a full disk: this system gives a user no mount namespace.");

/** Puts the project's home on a small filesystem that only its commands see. */
export async function homeOnSmallDisk(project: Project) {
  const home = project.path(".millrace");
  mkdirSync(home);
  const holder = spawn("unshare", mounting(home, "echo && exec cat"), { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  const enter = ["--user", "--mount", "--preserve-credentials", `--wd=${project.dir}`];
  project.launcher = ["nsenter", `--target=${holder.pid}`, ...enter];
  const filler = `/proc/${holder.pid}/root${home}/filler`;
  return {
    fill: () => expect(() => appendFileSync(filler, Buffer.alloc(BYTES + 1))).toThrow("ENOSPC"),
    free: () => rmSync(filler),
  };
}
