import { z } from "zod";
import type { LogPage } from "../../model/views.ts";
import { logPage, logPages } from "../../operations/log-pages.ts";
import { findTry } from "../../operations/tries.ts";
import { route } from "../route.ts";
import { maybeText, text } from "../schemas/fields.ts";
import { streamedReply } from "../streamed-reply.ts";
import { atIndex, INSTANCE, instanceAt } from "./instance-routes.ts";

const NDJSON = "application/x-ndjson";

const query = atIndex.extend({
  full_content: z.boolean().default(false).describe("All that is stored, and not just the next MiB"),
  token: text.regex(/^\d{1,15}$/, "Pass the continuation_token of an earlier reply").optional(),
});
const reply = z.object({
  content: z.array(z.object({ event: text })).describe("One for each line"),
  continuation_token: maybeText.describe("Null once the try has ended and all of its log is read"),
});

function linesOf(page: LogPage): { event: string }[] {
  return page.text === ""
    ? []
    : page.text
        .replace(/\n$/, "")
        .split("\n")
        .map((event) => ({ event }));
}

function tokenAfter({ more, live, cursor }: LogPage): string | null {
  return more || live ? String(cursor) : null;
}

async function* asLines(pages: AsyncIterable<LogPage>): AsyncGenerator<string> {
  for await (const page of pages)
    yield linesOf(page)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join("");
}

/** The same JSON as one page's reply, without holding the log whole. */
async function* asOneReply(pages: AsyncIterable<LogPage>): AsyncGenerator<string> {
  let token: string | null = null;
  let separator = "";
  yield '{"content":[';
  for await (const page of pages) {
    token = tokenAfter(page);
    if (page.text === "") continue;
    yield separator + JSON.stringify(linesOf(page)).slice(1, -1);
    separator = ",";
  }
  yield `],"continuation_token":${JSON.stringify(token)}}`;
}

export const logRoutes = [
  route(
    `GET ${INSTANCE}/logs/{try_number}`,
    { role: "Viewer", summary: "Read a try's log", query, reply },
    async (call) => {
      const { context, http } = call;
      const key = await findTry(context, (await instanceAt(call)).instance, call.params.try_number);
      const cursor = Number(call.query.token ?? 0);
      if (http.req.header("accept")?.startsWith(NDJSON)) {
        return streamedReply(http, asLines(logPages(context, key, cursor)), { "content-type": NDJSON });
      }
      if (call.query.full_content) {
        return streamedReply(http, asOneReply(logPages(context, key, cursor)), { "content-type": "application/json" });
      }
      const page = await logPage(context, key, cursor);
      return { content: linesOf(page), continuation_token: tokenAfter(page) };
    },
  ),
];
