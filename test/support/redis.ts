import { Redis } from "ioredis";
import { freePort } from "./postgres.ts";
import { hasPrograms, type ServerProcess, startServer } from "./servers.ts";

export const hasRedis = hasPrograms("redis-server");

/** A Redis on loopback that keeps nothing on disk. */
export async function startRedis() {
  const port = await freePort();
  const url = `redis://127.0.0.1:${port}`;
  let server: ServerProcess;
  async function start() {
    server = startServer("redis-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""]);
    await server.says("Ready to accept connections");
  }
  async function call(command: string, ...args: string[]): Promise<any> {
    const client = new Redis(url);
    return client.call(command, ...args).finally(() => client.disconnect());
  }
  await start();
  return { url, start, call, stop: () => server.kill() };
}

export type TestRedis = Awaited<ReturnType<typeof startRedis>>;
