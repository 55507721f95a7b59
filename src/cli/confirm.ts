import { UserError } from "../model/errors.ts";
import { printable } from "./terminal.ts";

/** Returns if `--yes` was given or the person agrees. Without a terminal to ask on, it refuses. */
export async function confirm(question: string, yes: boolean): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) {
    throw new UserError(`${question} There is no terminal to ask on, so nothing was changed. Add --yes to go ahead.`);
  }
  const { createInterface } = await import("node:readline");
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    reader.on("close", () => resolve("")).question(`${printable(question)} [y/N] `, resolve);
  });
  reader.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new UserError("Not confirmed, so nothing was changed.");
}
