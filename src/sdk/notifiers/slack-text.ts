import type { CallbackContext } from "../callbacks.ts";
import { alertOf } from "./notifier.ts";

// Slack splits a message of over 4,000 characters, which would tear the error's block apart.
const LONGEST_MESSAGE = 4000;
const LONGEST_HEADLINE = 300;
const LONGEST_NOTE = 700;
const LONGEST_FACTS = 800;
const FENCE = "```";

/** Slack's code for a mention, or undefined for a name, by which it notifies nobody. */
export function mentionCode(mention: string): string | undefined {
  const id = mention.trim().replace(/^<(?:@|!subteam\^|!)([^|>]*)(?:\|[^>]*)?>$|^@/, "$1");
  if (/^[UW][A-Z\d_]+$/.test(id)) return `<@${id}>`;
  if (/^S[A-Z\d_]+$/.test(id)) return `<!subteam^${id}>`;
  return /^(here|channel|everyone)$/.test(id) ? `<!${id}>` : undefined;
}

/** Text that can mention nobody, fake no link and close no block, in at most `length` characters. */
function escaped(text: string, length: number): string {
  const safe = text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/`(?=`|$)/g, "`\u200b");
  // The cut must not leave half of an entity or of a surrogate pair.
  return safe.length <= length ? safe : `${safe.slice(0, Math.max(0, length - 1)).replace(/&\w*$|\p{Cs}$/u, "")}…`;
}

export function slackText(context: CallbackContext, mentions: readonly string[], note: string | undefined): string {
  const { headline, facts, error } = alertOf(context);
  const top = [
    [
      ...new Set(mentions.flatMap((mention) => mentionCode(mention) ?? [])),
      `*${escaped(headline, LONGEST_HEADLINE)}*`,
    ].join(" "),
    ...(note ? [escaped(note, LONGEST_NOTE)] : []),
    escaped(facts.join("\n"), LONGEST_FACTS),
    `<${escaped(context.logUrl, Infinity)}|Open the ${context.taskId === null ? "run" : "log"}>`,
  ].join("\n");
  if (error === null) return top;
  const [before, after] = [`${top}\n${FENCE}\n`, `\n${FENCE}`];
  return before + escaped(error, LONGEST_MESSAGE - before.length - after.length) + after;
}
