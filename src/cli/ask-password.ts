import { createInterface } from "node:readline";
import { UserError } from "../model/errors.ts";
import { readTextFile } from "./files.ts";

async function askUnseen(question: string): Promise<string> {
  // With no output to write to, it takes keys from the terminal and echoes none.
  const reader = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(question);
  const answer = await new Promise<string | null>((resolve) =>
    reader.on("line", resolve).on("close", () => resolve(null)),
  );
  reader.close();
  process.stderr.write("\n");
  if (answer === null) throw new UserError("No password was given, so nothing was changed.");
  return answer;
}

/** From the terminal, twice, or else the one line of standard input. */
export async function askPassword(): Promise<string> {
  if (!process.stdin.isTTY) {
    const [line, ...more] = (await readTextFile("-")).split(/\r?\n/);
    if (line && more.every((rest) => rest === "")) return line;
    throw new UserError("Give the password with --password, or as the only line of standard input.");
  }
  const password = await askUnseen("Password: ");
  if (password === (await askUnseen("Again: "))) return password;
  throw new UserError("The two passwords differ, so nothing was changed.");
}
