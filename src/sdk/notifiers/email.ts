import { UserError } from "../../model/errors.ts";
import type { Callback, CallbackContext } from "../callbacks.ts";
import { listOf } from "../definition.ts";
import { type Given, resolveGiven } from "../given.ts";
import { alertOf, notifier } from "./notifier.ts";

/** The options of `email`. */
export interface EmailOptions {
  /** One address or several. */
  to: string | readonly string[];
  /** The SMTP server's connection. Default `"smtp_default"`. */
  connection?: string;
  /** Default: the connection's `from_email` extra, or else its login. */
  from?: string;
  /** In place of the event's headline. */
  subject?: Given<string, CallbackContext>;
  /** A paragraph of your own under the headline, such as a runbook's address. */
  text?: Given<string, CallbackContext>;
}

const IMPLICIT_TLS_PORT = 465;
const TIMEOUT_MS = 30_000;

/** An extra from a URI is text. */
const isSet = (extra: unknown): boolean => /^(true|1)$/i.test(String(extra));

/** A callback that mails the event as plain text, with its reason, its error and a link to the log. */
export function email(options: EmailOptions): Callback {
  return notifier("email", options, async (context) => {
    const { connId, host, port, login, password, extra } = await context.connection(
      options.connection ?? "smtp_default",
    );
    if (host === null) throw new UserError(`Connection "${connId}" needs the SMTP server's name as its host.`);
    const from = String(options.from ?? extra?.from_email ?? login);
    if (!from.includes("@")) {
      throw new UserError(
        `The mail needs a sender. Give email() a \`from\`, or connection "${connId}" a from_email extra.`,
      );
    }
    const secure = (port ?? IMPLICIT_TLS_PORT) === IMPLICIT_TLS_PORT && !isSet(extra?.disable_ssl);
    const { createTransport } = await import("nodemailer");
    const transport = createTransport({
      host,
      port: port ?? undefined,
      secure,
      ignoreTLS: isSet(extra?.disable_tls),
      // A password never goes out in the clear unasked.
      requireTLS: login !== null && !isSet(extra?.disable_tls),
      auth: login === null ? undefined : { user: login, pass: password ?? "" },
      connectionTimeout: TIMEOUT_MS,
      socketTimeout: TIMEOUT_MS,
    });
    const { headline, facts, error } = alertOf(context);
    const paragraphs = [
      headline,
      await resolveGiven(options.text, context),
      facts.join("\n"),
      context.logUrl,
      context.error?.stack ?? error,
    ];
    const { accepted, rejected } = await transport.sendMail({
      from,
      to: [...listOf(options.to)],
      subject: await resolveGiven(options.subject ?? `[Millrace] ${headline}`, context),
      text: `${paragraphs.filter(Boolean).join("\n\n")}\n`,
      // The same for a repeated delivery, which mail clients then show once.
      messageId: `<${context.deliveryId}@millrace.invalid>`,
      headers: { "Auto-Submitted": "auto-generated" },
    });
    if (rejected.length > 0) throw new Error(`${host} refused ${rejected.join(", ")}; it took ${accepted.join(", ")}.`);
    context.log.info(`Mailed ${accepted.join(", ")}`);
  });
}
