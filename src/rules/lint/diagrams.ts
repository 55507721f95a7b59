/** A value from 0 to 30 that depends on yes-or-no questions. Diagrams that mean the same are the same object. */
export interface Diagram {
  readonly id: number;
  /** A bit for each value that some answers lead to. */
  readonly values: number;
  /** Later questions are asked first, so that adding one leaves what was built untouched. -1 for a constant. */
  readonly question: number;
  readonly no?: Diagram;
  readonly yes?: Diagram;
}

export type Operation = (a: number, b: number) => number;

/** Thrown when the allowance of steps is used up. */
export class TooIntricate {}

const ID_RANGE = 2 ** 26;

const CONSTANTS = Array.from({ length: 31 }, (_, id): Diagram => ({ id, values: 1 << id, question: -1 }));

export const constant = (value: number): Diagram => CONSTANTS[value] as Diagram;

export const mayBe = (diagram: Diagram, value: number): boolean => (diagram.values & (1 << value)) !== 0;

/** Reduced, ordered decision diagrams: all combinations of answers at once, without listing them. */
export class Diagrams {
  /** How many more steps `combine` may take. */
  allowance = 0;
  #nextId = CONSTANTS.length;
  readonly #byQuestion: Map<number, Diagram>[] = [];
  readonly #results = new Map<Operation, Map<number, Diagram>>();

  get questionCount(): number {
    return this.#byQuestion.length;
  }

  #node(question: number, no: Diagram, yes: Diagram): Diagram {
    if (no === yes) return no;
    const known = this.#byQuestion[question] as Map<number, Diagram>;
    const key = no.id * ID_RANGE + yes.id;
    const node = known.get(key) ?? { id: this.#nextId++, values: no.values | yes.values, question, no, yes };
    known.set(key, node);
    return node;
  }

  /** Picks one of `count` options by new questions. The result tells whether the pick is among some of them. */
  pick(count: number): (options: readonly number[]) => Diagram {
    for (let told = 1; told < count; told *= 2) this.#byQuestion.push(new Map());
    const among = (options: readonly number[], from: number, to: number, question: number): Diagram => {
      if (options.length === 0 || to - from === 1) return constant(Math.min(options.length, 1));
      const middle = (from + to) >> 1;
      const [low, high] = [options.filter((at) => at < middle), options.filter((at) => at >= middle)];
      return this.#node(question, among(low, from, middle, question - 1), among(high, middle, to, question - 1));
    };
    const last = this.#byQuestion.length - 1;
    return (options) => among(options, 0, count, last);
  }

  /** Any of `values`, whatever the answers so far. */
  anyOf([first = 0, ...rest]: readonly number[]): Diagram {
    if (rest.length === 0) return constant(first);
    const others = this.anyOf(rest);
    return this.#node(this.#byQuestion.push(new Map()) - 1, constant(first), others);
  }

  /** Results are remembered by `operation`, so pass the same function each time. */
  combine(operation: Operation, first: Diagram, second: Diagram): Diagram {
    const results = this.#results.get(operation) ?? new Map<number, Diagram>();
    this.#results.set(operation, results);
    const keyOf = (a: Diagram, b: Diagram): number => a.id * ID_RANGE + b.id;
    const known = (a: Diagram, b: Diagram): Diagram | undefined =>
      a.question < 0 && b.question < 0 ? constant(operation(a.id, b.id)) : results.get(keyOf(a, b));
    // A long chain of tasks makes a diagram too deep for recursion.
    const pending: [Diagram, Diagram][] = known(first, second) ? [] : [[first, second]];
    for (let pair = pending.at(-1); pair !== undefined; pair = pending.at(-1)) {
      if (this.allowance <= 0) throw new TooIntricate();
      this.allowance--;
      const [a, b] = pair;
      const question = Math.max(a.question, b.question);
      const [aNo = a, aYes = a] = a.question === question ? [a.no, a.yes] : [];
      const [bNo = b, bYes = b] = b.question === question ? [b.no, b.yes] : [];
      const [no, yes] = [known(aNo, bNo), known(aYes, bYes)];
      if (no === undefined) pending.push([aNo, bNo]);
      else if (yes === undefined) pending.push([aYes, bYes]);
      else {
        results.set(keyOf(a, b), this.#node(question, no, yes));
        pending.pop();
      }
    }
    return known(first, second) as Diagram;
  }
}

/** The questions near the top of a diagram. */
export function questionsIn(diagram: Diagram, mostNodes: number): Set<number> {
  const nodes = new Set([diagram]);
  const questions = new Set<number>();
  for (const { question, no, yes } of nodes) {
    if (no === undefined || yes === undefined) continue;
    questions.add(question);
    if (nodes.size < mostNodes) nodes.add(no).add(yes);
  }
  return questions;
}
