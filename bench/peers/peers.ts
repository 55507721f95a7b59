import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, startPostgres } from "../../test/support/postgres.ts";
import { startServer } from "../../test/support/servers.ts";
import { ROOT } from "../project.ts";
import { chain, type Figures, fan, figuresOf, runs, STANDARD } from "../workloads.ts";
import { installed, type Peer, withPeer } from "./peer.ts";

/** A fresh database on a server whose commits reach the disk. */
export async function withPostgres<T>(use: (url: string) => Promise<T>): Promise<T> {
  const postgres = await startPostgres({ settings: { fsync: "on", max_connections: "200" } });
  try {
    return await use(await postgres.freshDatabase());
  } finally {
    await postgres.stop();
  }
}

export async function withRedis<T>(options: string[], use: (port: number) => Promise<T>): Promise<T> {
  const [port, dir] = [await freePort(), mkdtempSync(join(tmpdir(), "millrace-redis-"))];
  const server = startServer("redis-server", ["--bind", "127.0.0.1", "--port", String(port), "--dir", dir, ...options]);
  try {
    await server.says("Ready to accept connections");
    return await use(port);
  } finally {
    await server.kill();
    rmSync(dir, { recursive: true, force: true });
  }
}

/** On a Redis that syncs every write. With `sandbox`, jobs run in reused child processes, as our tasks do. */
export function bullmq(name: "bullmq-aof" | "bullmq-aof-sandbox"): Promise<[string, Figures]> {
  const script = join(ROOT, "bench/.cache/build/bullmq.js");
  return withRedis(["--appendonly", "yes", "--appendfsync", "always"], (port) =>
    withPeer(
      name,
      [process.execPath, script, String(port), name.endsWith("sandbox") ? "sandbox" : "none"],
      async ({ ask }) => [name, await figuresOf(ask, STANDARD)],
    ),
  );
}

export function dbos(): Promise<[string, Figures]> {
  const folder = installed("dbos", (prefix) => ["npm", "install", "--prefix", prefix, "@dbos-inc/dbos-sdk@5.3.0"]);
  const script = join(ROOT, "bench/peers/dbos.mjs");
  return withPostgres((url) =>
    withPeer("dbos-step", [process.execPath, script, folder, url], async ({ ask }) => [
      "dbos-step",
      await figuresOf(ask, STANDARD),
    ]),
  );
}

/** Smaller than the standard sizes, at which Airflow would take most of an hour and be slower per task. */
export const AIRFLOW_WORKLOADS = [chain(20), fan(300), runs(30)];

export async function withAirflow<T>(use: (peer: Peer) => Promise<T>): Promise<T> {
  const packages = ["python=3.13", "apache-airflow=3.1.8", "psycopg2", "asyncpg", "sqlalchemy<2.1"];
  const folder = installed("airflow", (prefix) => [
    "micromamba",
    "create",
    "-y",
    "-p",
    prefix,
    "-c",
    "conda-forge",
    ...packages,
  ]);
  const [script, port] = [join(ROOT, "bench/peers/airflow_side.py"), String(await freePort())];
  return withPostgres((url) => withPeer("airflow", [join(folder, "bin/python"), "-B", script, url, port], use));
}
