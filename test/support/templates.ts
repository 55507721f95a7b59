import fc from "fast-check";
import type { TaskServices } from "../../src/model/task-services.ts";
import type { TryRequest } from "../../src/model/tries.ts";
import { decodeValue } from "../../src/model/values.ts";
import { hostWith, tryTask } from "./in-process.ts";

export const AWKWARD = `O'Brien & Sons; $(x)`;

const FRAGMENTS = [
  ...[
    "'",
    '"',
    "`",
    "\\",
    "$",
    "$(echo ran)",
    "`echo ran`",
    "${HOME}",
    "$((1+1))",
    "\n",
    "\r",
    "\t",
    " ",
    "*",
    "~",
    "#",
  ],
  ...[
    ";",
    "&",
    "|",
    ">",
    "(",
    ")",
    "{",
    "}",
    "!",
    "%s",
    "-n",
    "EOF",
    "\nEOF\n",
    "\nMILLRACE_END_OF_TEXT\n",
    "{{ 7*7 }}",
  ],
  ...["--", "/*", "*/", "''", "?", "$1", "$$", ":a", "' OR 1=1 --", "'); DROP TABLE t; --", "é", "😀", "a", "007"],
];

/** Text made of what shells and databases give a meaning to. */
export const awkwardText = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 6 }).map((parts) => parts.join(""));

export interface Given extends Partial<TryRequest> {
  services?: Partial<TaskServices>;
}

/** Runs a DAG's task "t" in this process. */
export async function runTask(dag: { dagId: string }, { services, ...request }: Given = {}, host = hostWith(services)) {
  const outcome: any = await tryTask(dag, "t", request, host);
  const output: any = decodeValue(outcome.output);
  return { outcome, output, error: outcome.error?.message as string, log: host.log, rendered: host.notes.rendered };
}
