import { setTimeout as sleep } from "node:timers/promises";
import { cutShort } from "../../model/text/cut-short.ts";
import { formatDuration } from "../../model/time/duration.ts";
import type { CallbackContext } from "../callbacks.ts";
import { retryAfterMs } from "../http-basics.ts";

const REQUEST_TIMEOUT_MS = 30_000;
/** Well within a callback's own time. A longer wait is left to the next attempt. */
const PATIENCE_MS = 120_000;
const SHORTEST_WAIT_MS = 50;
const DEFAULT_WAIT_MS = 1000;
const SHOWN_OF_REPLY = 200;

/** When each URL may be asked again, so that the alerts behind a refused one wait too. */
const quietUntil = new Map<string, number>();

async function awaitTurn(url: URL, giveUpAt: number, { log, signal }: CallbackContext): Promise<void> {
  const until = quietUntil.get(url.href) ?? 0;
  const waitMs = until - Date.now();
  if (waitMs > 0) {
    const status = `${url.host} is rate-limiting, and asks for a wait of ${formatDuration(waitMs)}`;
    if (until > giveUpAt) throw new Error(status);
    log.warn(status);
    await sleep(waitMs, undefined, { signal });
  }
  quietUntil.delete(url.href);
}

/** Resolves to the reply's text. Its errors name only the host, since a webhook's path is its secret. */
export async function postJson(
  url: URL,
  body: unknown,
  headers: Iterable<[string, string]>,
  context: CallbackContext,
): Promise<string> {
  const request = { method: "POST", body: JSON.stringify(body), headers: new Headers() };
  request.headers.set("content-type", "application/json; charset=utf-8");
  for (const [name, value] of headers) request.headers.set(name, value);
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    await awaitTurn(url, giveUpAt, context);
    const signal = AbortSignal.any([context.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
    // A followed redirect turns into a GET, whose 200 would pass for a delivery.
    const response = await fetch(url, { ...request, signal, redirect: "manual" }).catch((cause) => {
      throw new Error(`${url.host} could not be reached`, { cause });
    });
    const { ok, status } = response;
    const text = await response.text();
    if (ok) return text;
    const waitMs = retryAfterMs(response.headers);
    if (status !== 429 && !(status === 503 && waitMs !== undefined)) {
      const detail = status < 400 ? "it redirects, so check the URL" : cutShort(text.trim(), SHOWN_OF_REPLY);
      throw new Error(`${url.host} answered ${status}${detail && `: ${detail}`}`);
    }
    quietUntil.set(url.href, Date.now() + Math.max(SHORTEST_WAIT_MS, waitMs ?? DEFAULT_WAIT_MS));
  }
}
