import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const debianFolders = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
const bin = [...debianFolders.reverse(), ...(process.env.PATH ?? "").split(delimiter)].find((folder) =>
  existsSync(join(folder, "initdb")),
);

/** For `describe.skipIf(!hasPostgres)`. */
export const hasPostgres = bin !== undefined;
if (!hasPostgres) {
  const missing = "PostgreSQL's server is not installed (apt-get install postgresql)";
  if (process.env.CI === "true") throw new Error(missing);
  console.warn(`SKIPPING the tests on PostgreSQL: ${missing}.`);
}

export interface Postgres {
  port: number;
  /** The URL of a new, empty database. `options` follow `create database NAME`. */
  freshDatabase(options?: string): Promise<string>;
  /** Ends the server as a crash would, and keeps its data. */
  crash(): Promise<void>;
  /** After `crash`, on the same port. */
  start(): Promise<void>;
  restart(): Promise<void>;
  /** Ends the server and removes its data. */
  stop(): Promise<void>;
}

export interface PostgresOptions {
  /** Server settings. `fsync` is off unless it is given: only a crash of the machine would tell. */
  settings?: Record<string, string>;
  /** Files for the data folder, such as `server.crt`, `server.key` or `pg_hba.conf`. */
  files?: Record<string, string>;
}

/** Runs statements on a connection of their own. */
export async function queryOnce(url: string, text: string): Promise<any[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** PostgreSQL refuses to run as root. */
function serverUser(): { uid: number; gid: number } | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}

/** A throwaway cluster on loopback. It ends with this process, however that ends. */
export async function startPostgres({ settings, files = {} }: PostgresOptions = {}): Promise<Postgres> {
  const data = mkdtempSync(join(tmpdir(), "millrace-postgres-"));
  const user = serverUser();
  const own = (path: string) => user && chownSync(path, user.uid, user.gid);
  const asServer = { ...user, cwd: data, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  own(data);
  execFileSync(join(bin!, "initdb"), ["-D", data, "-U", "millrace", "-A", "trust", "-E", "UTF8", "-N"], asServer);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(data, name), content, { mode: 0o600 });
    own(join(data, name));
  }

  const port = await freePort();
  const urlOf = (database: string) => `postgres://millrace@127.0.0.1:${port}/${database}`;
  const flags = Object.entries({
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    fsync: "off",
    ...settings,
  }).map(([name, value]) => `--${name}=${value}`);
  let server: ChildProcess | undefined;
  let databases = 0;

  async function start() {
    // The shell becomes the server, beside a reader that stops it when our end of the pipe closes.
    const script = 'exec 3<&0; (read _ <&3; kill -QUIT $$) 2>/dev/null & exec "$@" 3<&-';
    const child = spawn("sh", ["-c", script, "sh", join(bin!, "postgres"), "-D", data, ...flags], {
      ...asServer,
      stdio: ["pipe", "ignore", "pipe"],
    });
    server = child;
    await new Promise<void>((resolve, reject) => {
      let log: string | undefined = "";
      child.stderr.on("data", (chunk) => {
        if (log === undefined) return;
        log += chunk;
        if (!log.includes("ready to accept connections")) return;
        log = undefined;
        resolve();
      });
      child.on("close", () => reject(new Error(`PostgreSQL did not start:\n${log}`)));
    });
  }

  async function crash() {
    const child = server;
    server = undefined;
    if (!child || child.exitCode !== null) return;
    child.stdin!.end();
    await once(child, "close");
  }

  await start();
  return {
    port,
    async freshDatabase(options = "") {
      const name = `test_${++databases}`;
      await queryOnce(urlOf("postgres"), `create database ${name} ${options}`);
      return urlOf(name);
    },
    crash,
    start,
    restart: () => crash().then(start),
    async stop() {
      await crash();
      rmSync(data, { recursive: true, force: true });
    },
  };
}
