import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { App } from "../app/app.ts";
import { baseUrlOf, type Settings } from "../app/settings.ts";
import { errorCode, messageOf, UserError } from "../model/errors.ts";
import { lazy } from "../model/system/lazy.ts";
import { nobodyCanSignIn, signInLink } from "../operations/tokens.ts";
import { EngineMetrics } from "./metrics/engine-metrics.ts";

/** Longer than load balancers keep an idle connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE_MS = 65_000;
const REQUEST_TIMEOUT_MS = 60_000;
/** For replies that are under way when the server stops. */
const CLOSE_GRACE_MS = 2000;

export interface RunningServer {
  url: string;
  /** Only while nobody could sign in any other way. */
  signInUrl?: string;
  close(): Promise<void>;
}

async function listen(server: Server, { host, port }: Settings): Promise<number> {
  try {
    await once(server.listen(port, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    if (errorCode(error) === "EADDRINUSE") {
      throw new UserError(
        `Port ${port} on ${host} is in use. Stop what holds it, or choose another with --port.`,
        "conflict",
      );
    }
    throw new UserError(
      `Cannot listen on ${host}, port ${port}: ${messageOf(error)}. Choose another --host or --port.`,
    );
  }
}

/** Call it before the engine leads, so that the metrics see every commit. Port 0 in the settings becomes the real one. */
export async function startServer(app: App): Promise<RunningServer> {
  const metrics = new EngineMetrics();
  const closing = new AbortController();
  // The routes and their libraries cost time and memory that a scheduler nobody looks at should not pay.
  const loadRoutes = lazy(() =>
    import("./wire-routes.ts").then(({ wireRoutes }) => wireRoutes(app, metrics, closing.signal)),
  );
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: REQUEST_TIMEOUT_MS },
    (request, response) => {
      response.once("finish", () => closing.signal.aborted && server.closeIdleConnections());
      loadRoutes()
        .then((answer) => answer(request, response))
        .catch((error) => {
          app.report(`The web server cannot answer: ${messageOf(error)}`);
          response.destroy();
        });
    },
  );
  app.settings.port = await listen(server, app.settings);
  server.on("error", (error) => app.report(`The web server cannot take a connection: ${error.message}`));
  const stopCounting = app.onCommit((_, transitions) => metrics.record(transitions));

  async function close(): Promise<void> {
    closing.abort();
    stopCounting();
    const cutOff = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
    await new Promise((resolve) => server.close(resolve));
    clearTimeout(cutOff);
  }

  const url = baseUrlOf(app.settings);
  try {
    const context = app.context();
    if (!(await nobodyCanSignIn(context))) return { url, close };
    const signInUrl = await signInLink(context, url);
    // Someone is about to follow it, and this thread is idle while others load the DAGs. A failure shows at that request.
    setImmediate(() => loadRoutes().catch(() => {}));
    return { url, close, signInUrl };
  } catch (error) {
    await close();
    throw error;
  }
}
