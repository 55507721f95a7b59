import { format } from "node:util";
import { UserError } from "../model/errors.ts";
import { shellWord } from "../model/text/shell-word.ts";
import type { Connection, DataInterval, Logger, RunContext } from "../sdk/context.ts";
import type { TryHost } from "./try-host.ts";

// The parts of the context that tasks and callbacks share.

export function dataInterval(start: number, end: number): DataInterval {
  return { start: new Date(start), end: new Date(end) };
}

/** A key that any outside service takes. Most tries need none, so crypto is loaded only here. */
export function keyOf(identity: (string | number)[]): string {
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  return hash.update(JSON.stringify(identity)).digest("hex").slice(0, 32);
}

export function loggerOf(host: TryHost): Logger {
  const at =
    (level: string): Logger["info"] =>
    (...parts) =>
      host.write(`[${new Date().toISOString()}] ${level} - ${format(...parts)}\n`);
  return { debug: at("DEBUG"), info: at("INFO"), warn: at("WARNING"), error: at("ERROR") };
}

export function variablesOf(host: TryHost): RunContext["variable"] {
  return async (key, options) => {
    const value = await host.services.variable(key);
    if (value !== null) return value;
    if (options !== undefined) return options.default;
    throw new UserError(
      `There is no variable "${key}". Set it with \`millrace variables set ${shellWord(key)} VALUE\`, or pass { default: ... }.`,
      "not_found",
    );
  };
}

export function connectionsOf(host: TryHost): RunContext["connection"] {
  return async (connId): Promise<Connection> => {
    const connection = await host.services.connection(connId);
    if (connection !== null) return connection;
    throw new UserError(
      `There is no connection "${connId}". Add it with \`millrace connections add ${shellWord(connId)} --conn-uri URI\`.`,
      "not_found",
    );
  };
}
