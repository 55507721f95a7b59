import type { Callback, CallbackContext } from "../callbacks.ts";
import type { Connection } from "../context.ts";
import { type Given, resolveGiven } from "../given.ts";
import { baseUrlOf, basicAuthorization, isWebUrl } from "../http-basics.ts";
import { alertOf, notifier } from "./notifier.ts";
import { postJson } from "./post-json.ts";

/** The options of `webhook`. */
export type WebhookOptions = ({ url: string; connection?: never } | { connection: string; url?: never }) & {
  /** Sent with the request. */
  headers?: Given<Readonly<Record<string, string>>, CallbackContext>;
  /** What to send as JSON, in place of the event itself. */
  body?: Given<object, CallbackContext>;
};

function eventBody(context: CallbackContext): object {
  return {
    delivery_id: context.deliveryId,
    event: context.event,
    summary: alertOf(context).headline,
    dag_id: context.dagId,
    run_id: context.runId,
    task_id: context.taskId,
    map_index: context.mapIndex,
    try_number: context.tryNumber,
    state: context.state,
    reason: context.reason,
    error: context.error && { name: context.error.name, message: context.error.message },
    checks: context.checks,
    logical_date: context.logicalDate,
    data_interval_start: context.dataInterval.start,
    data_interval_end: context.dataInterval.end,
    log_url: context.logUrl,
  };
}

/** A password is the whole URL, a login's, or else a bearer token. */
function endpointOf(connection: Connection): { url: URL; authorization?: string } {
  const { login, password } = connection;
  if (password !== null && isWebUrl(password)) return { url: new URL(password) };
  const url = baseUrlOf(connection);
  if (login !== null) return { url, authorization: basicAuthorization(login, password) };
  return password === null ? { url } : { url, authorization: `Bearer ${password}` };
}

/** A callback that posts the event as JSON. A delivery that is repeated has the same `Idempotency-Key` header. */
export function webhook(options: WebhookOptions): Callback {
  return notifier("webhook", options, async (context) => {
    const { url, authorization } =
      options.url === undefined
        ? endpointOf(await context.connection(options.connection))
        : { url: new URL(options.url) };
    const headers = {
      "idempotency-key": context.deliveryId,
      ...(authorization && { authorization }),
      ...(await resolveGiven(options.headers, context)),
    };
    await postJson(url, await resolveGiven(options.body ?? eventBody, context), Object.entries(headers), context);
    context.log.info(`Posted to ${url.host}`);
  });
}
