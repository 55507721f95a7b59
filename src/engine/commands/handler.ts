import type { Command, CommandResult, CommandType } from "../../model/commands.ts";
import type { AuditRecord } from "../../model/records.ts";
import type { Memory } from "../memory.ts";

/** Carries out a command, alone at the start of a turn. It may refuse with a `UserError` only before it changes anything. */
export type Handler<T extends CommandType> = (
  memory: Memory,
  command: Command<T>,
  actor: string,
) => Promise<CommandResult<T>>;

export function audit(
  memory: Memory,
  actor: string,
  event: string,
  about: Partial<Omit<AuditRecord, "at" | "actor" | "event">>,
): void {
  const { dagId = null, runId = null, taskId = null, detail = null } = about;
  memory.turn.changes.audit.push({ at: memory.now, actor, event, dagId, runId, taskId, detail });
}
