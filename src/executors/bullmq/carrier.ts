import { once } from "node:events";
import { Queue } from "bullmq";
import { groupBy } from "../../model/system/group-by.ts";
import type { Carrier, CarrierHost } from "../remote/carrier.ts";
import { bullName, connectRedis, prefixOf } from "./redis.ts";

const COMMAND_TIMEOUT_MS = 5000;

/** A job holds only its try's token. Under the same id it is added once, however often it is delivered. */
export function bullmqCarrier(url: string, { installation }: CarrierHost): Carrier {
  const connection = connectRedis(url, { commandTimeout: COMMAND_TIMEOUT_MS, maxRetriesPerRequest: 0 });
  // `deliver` reports them.
  connection.on("error", () => {});
  const queues = new Map<string, Queue>();

  function queueOf(name: string): Queue {
    const queue =
      queues.get(name) ??
      new Queue(bullName(name), {
        connection,
        prefix: prefixOf(installation),
        // A queue whose first command fails would stay broken.
        skipVersionCheck: true,
        defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      }).on("error", () => {});
    queues.set(name, queue);
    return queue;
  }

  return {
    async deliver(deliveries) {
      if (connection.status !== "ready")
        await once(connection, "ready", { signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS) });
      const byQueue = groupBy(deliveries, ({ queue }) => queue);
      await Promise.all(
        Array.from(byQueue, ([name, tries]) =>
          queueOf(name).addBulk(
            tries.map(({ token }) => ({ name: "try", data: token, opts: { jobId: bullName(token) } })),
          ),
        ),
      );
    },
    async close() {
      await Promise.all(Array.from(queues.values(), (queue) => queue.close()));
      connection.disconnect();
    },
  };
}
