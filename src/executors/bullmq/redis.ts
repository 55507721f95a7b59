import { Redis, type RedisOptions } from "ioredis";

const LONGEST_RECONNECT_MS = 1000;

/** BullMQ refuses `:` in a queue's name or a job's id, and an id that is a number. */
export function bullName(name: string): string {
  return `_${encodeURIComponent(name)}`;
}

export function prefixOf(installation: string): string {
  return `millrace-${installation}`;
}

/** A connection that is made again for as long as it takes. */
export function connectRedis(url: string, options: RedisOptions = {}): Redis {
  return new Redis(url, {
    retryStrategy: (attempt) => Math.min(attempt * 50, LONGEST_RECONNECT_MS),
    maxRetriesPerRequest: null,
    disconnectTimeout: 0,
    ...options,
  });
}
