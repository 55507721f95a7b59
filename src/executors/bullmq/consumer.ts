import { setTimeout as sleep } from "node:timers/promises";
import { Worker as BullWorker, type Job, WaitingError } from "bullmq";
import { outageOf } from "../remote/outage.ts";
import { beatMsOf } from "../remote/timing.ts";
import type { Worker } from "../remote/worker.ts";
import { bullName, connectRedis, prefixOf } from "./redis.ts";

/** BullMQ's `close` waits for Redis, which may be down. */
const CLOSE_MS = 1000;
const RETRY_MS = 500;

export interface ConsumerOptions {
  url: string;
  installation: string;
  queues: string[];
  timeoutMs: number;
  report(message: string): void;
}

/**
 * Feeds `worker` from its queues, and returns a way to stop. A job ends as soon as there is room for the next:
 * the claim in the store is what holds a try, so all queues share the slots, and a full worker holds no try back.
 */
export function consume(worker: Worker, options: ConsumerOptions): () => Promise<void> {
  const failure = outageOf("Connecting to Redis", options.report);
  const connection = connectRedis(options.url).on("error", failure);
  connection.on("ready", () => failure(null));

  async function hand(job: Job<string>, lock?: string): Promise<void> {
    const accepted = worker.hasRoom;
    if (accepted) void worker.take(job.data);
    else await job.moveToWait(lock);
    await worker.room();
    if (!accepted) throw new WaitingError();
  }

  const beatMs = Math.ceil(beatMsOf(options.timeoutMs));
  const consumers = options.queues.map((queue) =>
    new BullWorker(bullName(queue), hand, {
      connection,
      prefix: prefixOf(options.installation),
      lockDuration: 2 * beatMs,
      stalledInterval: beatMs,
      runRetryDelay: RETRY_MS,
    })
      // A job that vanishes, as in a flush, is an error to BullMQ. The scheduler delivers its try again.
      .on("error", () => {}),
  );

  return async () => {
    await Promise.race([
      Promise.all(consumers.map((consumer) => consumer.close())),
      sleep(CLOSE_MS, null, { ref: false }),
    ]);
    for (const consumer of consumers) consumer.disconnect().catch(() => {});
    connection.disconnect();
  };
}
