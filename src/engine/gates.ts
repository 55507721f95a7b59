import type { PoolRecord } from "../model/records.ts";
import { type Claim, claimsOf, type Shortage, type SlotUsage, shortageOf } from "../rules/slots.ts";
import type { ActiveCell, ActiveRun, ActiveTask } from "./active-run.ts";
import { Heap, type Placed } from "./heap.ts";

/** The instances of one task in one run that wait for slots. They want the same slots, so they move as one. */
export interface Line extends Placed {
  readonly task: ActiveTask;
  readonly claims: readonly Claim[];
  readonly cells: Set<ActiveCell>;
  /** Kept, since a fresh iterator would walk over all that were taken before. */
  readonly cursor: Iterator<ActiveCell>;
  gate: Gate;
}

/** The lines that wait for one limit. */
interface Gate {
  readonly key: string;
  readonly lines: Heap<Line>;
}

/** Backfills yield to all other runs; then the higher weight goes first, then the run that started first. */
function goesBefore({ task: a }: Line, { task: b }: Line): boolean {
  const order =
    Number(a.run.record.backfillId !== null) - Number(b.run.record.backfillId !== null) ||
    b.node.spec.priorityWeight - a.node.spec.priorityWeight ||
    a.run.order - b.run.order ||
    a.node.index - b.node.index;
  return order < 0;
}

/** Who holds slots and who waits for them. A full limit is not looked at again until one of its slots is freed. */
export class Gates implements SlotUsage {
  readonly #poolSizes = new Map<string, number>();
  readonly #used = new Map<string, number>();
  readonly #gates = new Map<string, Gate>();
  readonly #open = new Set<Gate>();

  used(key: string): number {
    return this.#used.get(key) ?? 0;
  }

  poolSize(name: string): number | undefined {
    return this.#poolSizes.get(name);
  }

  setPools(pools: PoolRecord[]): void {
    for (const { name, slots } of pools) this.#poolSizes.set(name, slots);
  }

  removePool(name: string): void {
    this.#poolSizes.delete(name);
  }

  /** Puts an instance in line, unless only a person could make room for it: then it says what is short. */
  join(cell: ActiveCell): Shortage | undefined {
    const { task } = cell;
    const joined = task.run.lines.get(task);
    if (joined !== undefined) return void joined.cells.add(cell);
    const claims = claimsOf(task.run.graph.spec, task.node.spec, task.run.record.key);
    const shortage = shortageOf(claims, this);
    if (shortage !== undefined && shortage.is !== "full") return shortage;
    const cells = new Set([cell]);
    const gate = this.#gate((shortage?.claim ?? claims[0]).key);
    const line = { task, claims, cells, cursor: cells.values(), gate, position: -1 };
    gate.lines.add(line);
    task.run.lines.set(task, line);
    return undefined;
  }

  leave(cell: ActiveCell): void {
    const line = cell.task.run.lines.get(cell.task);
    if (line?.cells.delete(cell) && line.cells.size === 0) this.#disband(line);
  }

  leaveAll(run: ActiveRun): void {
    for (const line of run.lines.values()) this.#disband(line);
  }

  /** The line whose first instance may start now, if any may. */
  nextLine(): Line | undefined {
    for (let line = this.#best(); line !== undefined; line = this.#best()) {
      const shortage = shortageOf(line.claims, this);
      if (shortage === undefined) return line;
      if (shortage.claim.key === line.gate.key) {
        this.#open.delete(line.gate);
      } else {
        this.#lift(line);
        line.gate = this.#gate(shortage.claim.key);
        line.gate.lines.add(line);
      }
    }
    return undefined;
  }

  hold(claims: readonly Claim[]): void {
    for (const { key, slots } of claims) this.#used.set(key, this.used(key) + slots);
  }

  release(claims: readonly Claim[]): void {
    for (const { key, slots } of claims) {
      const left = this.used(key) - slots;
      if (left === 0) this.#used.delete(key);
      else this.#used.set(key, left);
      const gate = this.#gates.get(key);
      if (gate !== undefined) this.#open.add(gate);
    }
  }

  #best(): Line | undefined {
    let best: Line | undefined;
    for (const gate of this.#open) {
      const line = gate.lines.top as Line;
      if (best === undefined || goesBefore(line, best)) best = line;
    }
    return best;
  }

  /** Opened for a newcomer, who may need fewer slots than the line that it was shut for. */
  #gate(key: string): Gate {
    let gate = this.#gates.get(key);
    if (gate === undefined) {
      gate = { key, lines: new Heap(goesBefore) };
      this.#gates.set(key, gate);
    }
    this.#open.add(gate);
    return gate;
  }

  #lift(line: Line): void {
    const { gate } = line;
    gate.lines.remove(line);
    if (gate.lines.top !== undefined) return void this.#open.add(gate);
    this.#gates.delete(gate.key);
    this.#open.delete(gate);
  }

  #disband(line: Line): void {
    this.#lift(line);
    line.task.run.lines.delete(line.task);
  }
}
