import { callerOf } from "../credentials.ts";
import { HttpError } from "../http-error.ts";
import { PendingChanges } from "../pending-changes.ts";
import { type Call, route } from "../route.ts";
import { replyEnd, streamedReply } from "../streamed-reply.ts";

const MOST_STREAMS = 1000;
/** Keeps proxies from closing a quiet stream, and bounds how long one outlives its token. */
const HEARTBEAT_MS = 15_000;

/** While the client does not read, its changes merge into one notice. */
async function* events({ services, context: { clock }, http }: Call): AsyncGenerator<string> {
  const ended = replyEnd({ http, services });
  const pending = new PendingChanges();
  let wake = (): void => {};
  const stop = services.feed.listen((notice) => {
    pending.add(notice);
    wake();
  });
  ended.addEventListener("abort", () => {
    stop();
    wake();
  });
  try {
    pending.add({ everything: true });
    let checkAt = clock.monotonic() + HEARTBEAT_MS;
    let preamble = "retry: 1000\n";
    while (!ended.aborted) {
      if (clock.monotonic() >= checkAt) {
        if ((await callerOf(http, services).catch(() => undefined)) === undefined) return;
        checkAt = clock.monotonic() + HEARTBEAT_MS;
        yield ":\n\n";
        continue;
      }
      const notice = pending.take();
      if (notice !== undefined) {
        yield `${preamble}data: ${JSON.stringify(notice)}\n\n`;
        preamble = "";
        continue;
      }
      const cancel = clock.after(checkAt - clock.monotonic(), () => wake());
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      cancel();
    }
  } finally {
    stop();
  }
}

export const eventRoutes = [
  route(
    "GET /ui/events",
    { role: "Viewer", summary: "Hear of changes as they happen", mediaType: "text/event-stream" },
    async (call) => {
      if (call.services.feed.listeners >= MOST_STREAMS) {
        throw new HttpError(503, `This server has ${MOST_STREAMS} open event streams. Close some, or add a server.`);
      }
      return streamedReply(call.http, events(call), { "content-type": "text/event-stream" });
    },
  ),
];
