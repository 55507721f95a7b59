import { instanceName } from "../../model/runs.ts";
import { LIVE_STATES } from "../../model/states.ts";
import { graphOf } from "../../rules/dag-graph.ts";
import { listNames } from "../../rules/phrases.ts";
import { claimsOf, describeShortage, shortageOf } from "../../rules/slots.ts";
import { versionOf } from "../dags.ts";
import { startedRuns } from "../runs.ts";
import { type Account, edit, passing, stuck } from "./account.ts";
import type { Inquiry } from "./inquiry.ts";
import { headline, type SampleCell } from "./run-sample.ts";

interface Holder {
  name: string;
  dagId: string;
  runId: string;
  /** By the key of the claim. */
  slots: Map<string, number>;
}

/** Every live try of the installation. */
function holdersOf(inquiry: Inquiry): Promise<Holder[]> {
  const { store } = inquiry;
  return inquiry.once("holders", async () => {
    const started = await startedRuns(inquiry);
    const runs = new Map(started.map((run) => [run.key, run]));
    const live = await store.instances.list({ runKeys: [...runs.keys()], states: [...LIVE_STATES] });
    const localAreDead = (await inquiry.scope()) === "commands";
    const holders: Holder[] = [];
    for (const instance of live) {
      const run = runs.get(instance.runKey);
      if (run === undefined || (localAreDead && instance.ledger?.executor === undefined)) continue;
      const { spec } = await versionOf(inquiry, run.version);
      const task = graphOf(spec).byId.get(instance.taskId)?.spec;
      const slots = new Map((task ? claimsOf(spec, task, run.key) : []).map(({ key, slots }) => [key, slots]));
      holders.push({ name: instanceName(instance), dagId: run.dagId, runId: run.runId, slots });
    }
    return holders;
  });
}

/** The pool or limit that has no slot for an instance, and who holds its slots. */
export async function explainShortage(inquiry: Inquiry, cell: SampleCell): Promise<Account | undefined> {
  const { run, node } = cell.task;
  if (node.spec.kind === "empty") return undefined;
  const pools = await inquiry.once("pools", () => inquiry.store.pools());
  const holders = await holdersOf(inquiry);
  const used = (key: string): number => holders.reduce((sum, { slots }) => sum + (slots.get(key) ?? 0), 0);
  const poolSize = (name: string): number | undefined => pools.find((pool) => pool.name === name)?.slots;
  const shortage = shortageOf(claimsOf(run.graph.spec, node.spec, run.record.key), { used, poolSize });
  if (shortage === undefined) return undefined;

  const { claim, is } = shortage;
  const names = holders
    .filter(({ slots }) => slots.has(claim.key))
    .map(({ name, dagId, runId }) => {
      if (dagId !== run.record.dagId) return `${dagId}.${name} (${runId})`;
      return runId === run.record.runId ? name : `${name} (${runId})`;
    });
  const text = `${headline(cell)}: ${describeShortage(shortage)}${is === "full" ? `, held by ${listNames(names)}` : ""}`;
  if (claim.kind === "taskCatchup") return passing(claim.kind, text);
  if (claim.kind !== "pool")
    return passing(claim.kind, text, edit(`To run more at once, raise ${run.spell(claim.kind)}.`));
  const slots = claim.slots + (is === "full" ? used(claim.key) : 0);
  const advice = is === "no_such_pool" ? "To make the pool:" : "To make room for it:";
  return (is === "full" ? passing : stuck)("pool", text, {
    advice,
    command: ["pools", "set", claim.pool, String(slots)],
  });
}

export async function fullScheduler(inquiry: Inquiry): Promise<Account | undefined> {
  const parallelism = (await inquiry.leader())?.parallelism ?? Infinity;
  const holders = await holdersOf(inquiry);
  if (holders.length < parallelism) return undefined;
  const names = listNames(holders.map(({ dagId, name }) => `${dagId}.${name}`));
  const fix = edit("To run more at once, start the scheduler with a higher MILLRACE_PARALLELISM.");
  return passing("parallelism", `the scheduler's parallelism of ${parallelism} is reached, held by ${names}`, fix);
}
