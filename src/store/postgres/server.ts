import type * as Pg from "pg";
import { errorCode, messageOf, UserError } from "../../model/errors.ts";
import { withPackages } from "../../model/system/optional-package.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const SSL_MODES = ["disable", "no-verify", "prefer", "require", "verify-ca", "verify-full"];
/** `bigint` and `numeric`, which arrive as text. Ours all fit a number. */
const NUMBER_TYPES: number[] = [20, 1700];

/** A PostgreSQL database, and the way to connect to it. */
export interface Server {
  /** For messages: it has no password. */
  place: string;
  Pool: typeof Pg.Pool;
  Client: new () => Pg.Client;
}

/** Whether the connection is gone, or the server is on its way down or up. Any other error refuses one statement. */
export function isOutage(error: unknown): boolean {
  return (
    /^(08|57P0|53300|E[A-Z_]+$)/.test(errorCode(error)) ||
    /^(Connection terminated|timeout expired|Client .* not queryable)/.test(messageOf(error))
  );
}

function wayOut(error: unknown): string {
  if (/CERT|SIGNATURE/.test(errorCode(error))) {
    return "Name the server as its certificate does, and add sslrootcert=<file of its authority> to MILLRACE_DATABASE_URL.";
  }
  if (/no encryption/.test(messageOf(error)))
    return "If it needs TLS, add sslmode=verify-full to MILLRACE_DATABASE_URL.";
  if (errorCode(error) === "3D000") return "Create it with `createdb`, or correct MILLRACE_DATABASE_URL.";
  return "Check that the server is running, and that MILLRACE_DATABASE_URL is right.";
}

export function cannotConnect({ place }: Server, error: unknown): UserError {
  return new UserError(
    `Cannot connect to ${place}: ${messageOf(error) || errorCode(error)}. ${wayOut(error)}`,
    "conflict",
  );
}

/** A mode that asks for TLS also checks the certificate, unless it is `no-verify`. `pg` would warn of that each time. */
function withExplicitTls(url: URL): string {
  const mode = url.searchParams.get("sslmode");
  if (mode !== null && !SSL_MODES.includes(mode)) {
    throw new UserError(`The database URL has sslmode=${mode}. Give one of ${SSL_MODES.join(", ")}.`);
  }
  if (mode === "prefer" || mode === "require") url.searchParams.set("sslmode", "verify-full");
  if (mode === "verify-ca") url.searchParams.set("uselibpqcompat", "true");
  return url.href;
}

export async function serverAt(databaseUrl: string): Promise<Server> {
  const { default: pg } = await withPackages("PostgreSQL", ["pg"], import("pg"));
  const url = new URL(databaseUrl);
  const types = new pg.TypeOverrides();
  for (const type of NUMBER_TYPES) types.setTypeParser(type, Number);
  const config: Pg.ClientConfig = {
    connectionString: withExplicitTls(url),
    fallback_application_name: "millrace",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    types,
  };
  class Client extends pg.Client {
    constructor() {
      super(config);
      // Whoever uses it next hears of a break. Without a listener, it would end the process.
      this.on("error", () => {});
    }
  }
  return { place: `PostgreSQL at ${url.host}${url.pathname}`, Pool: pg.Pool, Client };
}
