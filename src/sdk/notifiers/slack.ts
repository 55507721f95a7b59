import { UserError } from "../../model/errors.ts";
import type { Callback, CallbackContext } from "../callbacks.ts";
import type { Connection } from "../context.ts";
import { type Given, resolveGiven } from "../given.ts";
import { baseUrlOf, isWebUrl } from "../http-basics.ts";
import { notifier } from "./notifier.ts";
import { postJson } from "./post-json.ts";
import { slackText } from "./slack-text.ts";

/** The options of `slack`. */
export interface SlackOptions {
  /** A connection whose password is an incoming webhook's URL, or a bot token. */
  connection: string;
  /** Member ids (`U024BE7LH`), user group ids (`SAZ94GDB8`), `"here"` or `"channel"`. */
  mentions?: readonly string[];
  /** Where a bot token posts. A webhook has a channel of its own. */
  channel?: string;
  /** A line of your own under the headline, such as a runbook's address. */
  text?: Given<string, CallbackContext>;
}

/** Where a connection in one of Airflow's forms posts to, and the bot token if it holds one. */
export function slackEndpoint(connection: Connection): { url: URL; token?: string } {
  const secret = connection.password?.trim() ?? "";
  if (isWebUrl(secret)) return { url: new URL(secret) };
  if (/^xox[a-z][-.]/.test(secret)) {
    const base = String(connection.extra?.base_url ?? "https://slack.com/api");
    return { url: new URL(`${base.replace(/\/$/, "")}/chat.postMessage`), token: secret };
  }
  if (secret === "" && connection.host === null) {
    throw new UserError(
      `Connection "${connection.connId}" needs a Slack webhook's URL, or a bot token, as its password.`,
    );
  }
  const url = connection.host === null ? new URL("https://hooks.slack.com/services") : baseUrlOf(connection);
  if (secret !== "") url.pathname = `${url.pathname.replace(/\/$/, "")}/${secret.replace(/^\//, "")}`;
  return { url };
}

/** A callback that posts the event to Slack, with its reason, its error and a link to the log. */
export function slack(options: SlackOptions): Callback {
  return notifier("slack", options, async (context) => {
    const { connection, mentions = [], channel } = options;
    const { url, token } = slackEndpoint(await context.connection(connection));
    if (token !== undefined && channel === undefined) {
      throw new UserError(`Connection "${connection}" holds a bot token, so slack() needs a channel.`);
    }
    const text = slackText(context, mentions, await resolveGiven(options.text, context));
    const headers: [string, string][] = token === undefined ? [] : [["authorization", `Bearer ${token}`]];
    const reply = await postJson(url, { text, channel, unfurl_links: false }, headers, context);
    // The Web API refuses with a 200.
    const { ok, error } = token === undefined ? { ok: true, error: null } : JSON.parse(reply);
    if (!ok) throw new Error(`Slack refused the message: ${error}`);
    context.log.info("Posted to Slack");
  });
}
