import type { DagVersion } from "../model/catalog.ts";
import type { Command, CommandResult, CommandType } from "../model/commands.ts";
import type { Limits } from "../model/limits.ts";
import type { JsonObject } from "../model/spec.ts";
import type { Store } from "../model/store.ts";
import type { Clock } from "../model/time/clock.ts";

/** What every operation is given: the installation, and who is asking. */
export interface Context {
  store: Store;
  clock: Clock;
  /** The name in the audit log. */
  actor: string;
  limits: Limits;
  /** Where variables and connections are looked for before the store. */
  env: Readonly<Record<string, string | undefined>>;
  /** Has the engine carry a command out, wherever it runs. A refusal is thrown as a `UserError`. */
  send<T extends CommandType>(command: Command<T> & { type: T }, commandId?: string): Promise<CommandResult<T>>;
  /** Runs the DAG's own `params` schema, in a task process. Resolves to its complaint, or null. */
  checkConf(version: DagVersion, conf: JsonObject): Promise<string | null>;
  /** Resolves once `holds` is true or `signal` aborts. It asks at once, and again whenever the store may have changed. */
  until(holds: () => Promise<boolean>, signal?: AbortSignal): Promise<void>;
}
