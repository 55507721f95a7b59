import { LIMIT_SETTINGS } from "../../model/limits.ts";
import { LONGEST_TIMER_MS } from "../../model/time/clock.ts";
import { DAY_MS, formatDuration, parseDuration } from "../../model/time/duration.ts";
import { advise, FailTask } from "../endings.ts";
import { parseExactJson } from "../exact-json.ts";
import { retryAfterMs } from "../http-basics.ts";
import { HttpError } from "./http-error.ts";
import { type HttpCall, type RenderedRequest, renderRequest } from "./http-request.ts";

export { renderRequest };

const MAX_REDIRECTS = 10;
/** How often one try comes back when it is told to, before that counts as a failure. */
const MAX_WAITS = 5;
const LONGEST_WAIT_MS = DAY_MS;
const SHORTEST_WAIT_MS = 100;
const MAX_QUOTED_LENGTH = 1000;

/** Without the query, where tokens often are. */
const nameOf = ({ method, url }: RenderedRequest): string => `${method} ${url.origin}${url.pathname}`;

/** `fetch` would turn a POST into a GET and call that a success, and would take an API key along to another host. */
function redirected(request: RenderedRequest, { status, headers: answer }: Response): RenderedRequest | undefined {
  const location = answer.get("location");
  const reads = request.method === "GET" || request.method === "HEAD";
  if (location === null || !([303, 307, 308].includes(status) || (reads && [301, 302].includes(status))))
    return undefined;
  const url = new URL(location, request.url);
  const kept = [...request.headers].filter(
    ([name]) => url.origin === request.url.origin || /^(accept|content-type)$/.test(name),
  );
  return {
    ...request,
    url,
    headers: new Headers(kept),
    ...(status === 303 && !reads && { method: "GET", body: undefined }),
  };
}

async function fetchFollowing(request: RenderedRequest, signal: AbortSignal, left = MAX_REDIRECTS): Promise<Response> {
  const { url, ...init } = request;
  const response = await fetch(url, { ...init, signal, redirect: "manual" });
  const next = left > 0 ? redirected(request, response) : undefined;
  if (next === undefined) return response;
  await response.body?.cancel();
  return fetchFollowing(next, signal, left - 1);
}

/** Null for a body of more than `limit` bytes, of which no more is read. */
async function bytesOf({ body }: Response, limit: number): Promise<Buffer | null> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > limit) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function outputOf(bytes: Buffer, type: string, name: string): unknown {
  if (type !== "" && !/^text\/|json|xml|urlencoded|charset=/i.test(type)) return new Uint8Array(bytes);
  const text = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]).decode(bytes);
  if (text === "" || !/[/+]json\s*(;|$)/i.test(type)) return text;
  try {
    return parseExactJson(text);
  } catch (cause) {
    throw new Error(`${name} answered with JSON that cannot be read`, { cause });
  }
}

function failureOf({ status, statusText, headers }: Response, bytes: Buffer | null, name: string): HttpError {
  const said = bytes?.toString().trim() ?? "";
  const detail = headers.get("location") ?? (said.length <= MAX_QUOTED_LENGTH ? said : "");
  const error = new HttpError(`${name} answered ${`${status} ${statusText}`.trim()}${detail && `: ${detail}`}`, status);
  if (status < 500 && status !== 408 && status !== 429) return advise(error, { action: "fail" });
  const waitMs = retryAfterMs(headers);
  if (waitMs === undefined) return error;
  const retryDelayMs = Math.min(Math.max(waitMs, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
  // Only these two say that the request was not carried out.
  if (status !== 429 && status !== 503) return advise(error, { action: "retry", retryDelayMs, reason: "Retry-After" });
  return advise(error, { action: "reschedule", retryDelayMs, maxReschedules: MAX_WAITS, reason: "Retry-After" });
}

export async function send(call: HttpCall): Promise<unknown> {
  const { ctx, limits } = call;
  const request = await renderRequest(call);
  const name = nameOf(request);
  const timeoutMs = parseDuration(call.options.requestTimeout ?? "1m");
  const timeout = AbortSignal.timeout(Math.min(timeoutMs, LONGEST_TIMER_MS));
  let response: Response;
  let bytes: Buffer | null;
  try {
    response = await fetchFollowing(request, AbortSignal.any([ctx.signal, timeout]));
    bytes = await bytesOf(response, limits.maxOutputBytes);
  } catch (cause) {
    ctx.signal.throwIfAborted();
    if (!timeout.aborted) throw new Error(`${name} failed`, { cause: (cause as Error).cause ?? cause });
    const message = `${name} took longer than its requestTimeout of ${formatDuration(timeoutMs)}`;
    throw Object.assign(new Error(message), { name: "TimeoutError" });
  }
  ctx.log.info(`${name} answered ${response.status}`);
  if (!response.ok) throw failureOf(response, bytes, name);
  if (bytes !== null) return outputOf(bytes, response.headers.get("content-type") ?? "", name);
  throw new FailTask(
    `${name} answered with more than ${limits.maxOutputBytes} bytes (${LIMIT_SETTINGS.maxOutputBytes}). ` +
      "Download it to a file instead, in a task or with curl.",
  );
}
