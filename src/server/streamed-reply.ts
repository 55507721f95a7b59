import type { Call, Http } from "./route.ts";

/** Asks for each piece only when the client has taken the one before, so a slow client holds one piece at most. */
export function streamedReply(
  http: Http,
  pieces: AsyncGenerator<string | Uint8Array>,
  headers: Record<string, string>,
): Response {
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        let next = await pieces.next();
        while (!next.done && next.value.length === 0) next = await pieces.next();
        if (next.done) controller.close();
        else controller.enqueue(typeof next.value === "string" ? Buffer.from(next.value) : next.value);
        // A fast client must not keep the engine from its turn.
        await new Promise(setImmediate);
      },
      cancel: () => void pieces.return(undefined),
    },
    { highWaterMark: 0 },
  );
  // nginx would otherwise hold pieces back.
  return http.body(body, 200, { ...headers, "x-accel-buffering": "no" });
}

/** Aborts when the reply has ended, its client has gone, or the server is stopping. */
export function replyEnd({ http, services: { closing } }: Pick<Call, "http" | "services">): AbortSignal {
  const { outgoing } = http.env;
  if (outgoing.destroyed || closing.aborted) return AbortSignal.abort();
  const controller = new AbortController();
  const end = (): void => {
    closing.removeEventListener("abort", end);
    controller.abort();
  };
  closing.addEventListener("abort", end);
  outgoing.once("close", end);
  return controller.signal;
}
