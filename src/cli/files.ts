import { readFileSync, writeFileSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { messageOf, UserError } from "../model/errors.ts";
import { note, printExactly } from "./terminal.ts";

/** `-` is standard input. */
export async function readTextFile(file: string): Promise<string> {
  let bytes: Uint8Array;
  try {
    bytes = file === "-" ? await buffer(process.stdin) : readFileSync(file);
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${messageOf(error)}`);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UserError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  }
}

/** `-` is standard output. A new file is for its owner alone, since an export may hold secrets. */
export async function writeExport(file: string, text: string, what: string): Promise<void> {
  if (file === "-") return printExactly(text);
  try {
    writeFileSync(file, text, { mode: 0o600 });
  } catch (error) {
    throw new UserError(`${file} cannot be written: ${messageOf(error)}`);
  }
  note(`Exported ${what} to ${file}.`);
}
