import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export interface TcpProxy {
  port: number;
  /** How often a client has sent something after an answer. */
  roundTrips: number;
  /** Lets only this many more bytes through to the server, and then passes nothing either way, as in a partition. */
  stallAfter(bytes: number): void;
  /** Ends a stall, and the connections that it has broken. */
  heal(): void;
  close(): void;
}

/** Stands between clients and a test's own server on loopback. */
export async function startTcpProxy(serverPort: number): Promise<TcpProxy> {
  const sockets = new Set<Socket>();
  let allowance = Infinity;
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: serverPort, host: "127.0.0.1", noDelay: true });
    let answered = true;
    client.on("data", (chunk) => {
      if (answered) proxy.roundTrips++;
      answered = false;
      if (allowance > 0) server.write(chunk.subarray(0, Math.min(allowance, chunk.length)));
      allowance -= chunk.length;
    });
    server.on("data", (chunk) => {
      answered = true;
      if (allowance > 0) client.write(chunk);
    });
    for (const [one, other] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(one);
      one.on("error", () => {}).on("close", () => allowance > 0 && other.end());
    }
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  const proxy: TcpProxy = {
    port: (listener.address() as AddressInfo).port,
    roundTrips: 0,
    stallAfter(bytes) {
      allowance = bytes;
    },
    heal() {
      allowance = Infinity;
      for (const socket of sockets) socket.destroy();
    },
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return proxy;
}
