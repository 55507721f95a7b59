import { inspect } from "node:util";
import type { TaskError } from "../model/runs.ts";
import type { JsonObject } from "../model/spec.ts";
import { SecretMasker } from "../model/text/secret-masker.ts";
import { type FolderSubject, folderSubject } from "../testing/folder-subject.ts";
import type { TriggeredRun } from "../testing/types.ts";
import type { Session } from "./session.ts";
import { note } from "./terminal.ts";

/** All that is written from now on has the secrets that tasks have read masked, as a log has. */
function maskOutput(stream: NodeJS.WriteStream, masker: SecretMasker): void {
  const write = stream.write.bind(stream);
  let held: Buffer = Buffer.alloc(0);
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const encoding = rest.find((one) => typeof one === "string") as BufferEncoding | undefined;
    const bytes = Buffer.concat([held, typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk]);
    const result = masker.maskStream(bytes, chunk.length > 0);
    held = result.held;
    return write(result.masked, rest.find((one) => typeof one === "function") as (() => void) | undefined);
  };
}

/** Runs a test of a DAG's code in this process, and exits with its status: that code may leave sockets open. */
export async function testInThisProcess(
  session: Session,
  { dagId, conf = null }: { dagId: string; conf?: JsonObject | null },
  test: (subject: FolderSubject) => Promise<number>,
): Promise<never> {
  const masker = new SecretMasker();
  masker.addConf(conf);
  const streams = [process.stdout, process.stderr];
  for (const stream of streams) maskOutput(stream, masker);
  const subject = await folderSubject(session.settings, dagId, masker);
  const cutShort = (): void => {
    note(["red", "error: "], "The test was cut short: a task ended the process, or awaits what can never happen.");
    process.exitCode = 1;
  };
  // Node's own report of it would not be masked.
  process.on("uncaughtException", (error) => {
    note(inspect(error));
    process.exit(1);
  });
  process.once("exit", cutShort);
  const status = await test(subject).finally(() => {
    process.off("exit", cutShort);
    return subject.installation.store.close();
  });
  await Promise.all(streams.map((stream) => new Promise((resolve) => stream.write("", resolve))));
  process.exit(status);
}

export function writeLog(_key: unknown, text: string): void {
  process.stderr.write(text);
}

export function showError({ name, message, stack }: TaskError): void {
  note(["red", stack ?? `${name}: ${message}`]);
}

export function showTrigger({ dagId, conf }: TriggeredRun): void {
  note(["dim", `Not triggered in a test: ${dagId}${conf === null ? "" : `, with conf ${JSON.stringify(conf)}`}`]);
}
