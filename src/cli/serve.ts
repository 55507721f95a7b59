import type { App } from "../app/app.ts";
import { type RunningServer, startServer } from "../server/start-server.ts";
import { note } from "./terminal.ts";

/** Starts the web server, and says how to get in. */
export async function serve(app: App): Promise<RunningServer> {
  const server = await startServer(app);
  note("The web UI is at ", ["bold", server.url]);
  if (server.signInUrl !== undefined) note("Sign in with this link, which works once: ", ["bold", server.signInUrl]);
  return server;
}
