/** `position` is the heap's own note of where an item is, or -1 when it is in none. */
export interface Placed {
  position: number;
}

/** A binary heap from which any item can be removed in logarithmic time. */
export class Heap<T extends Placed> {
  readonly #items: T[] = [];
  readonly #before: (a: T, b: T) => boolean;

  constructor(before: (a: T, b: T) => boolean) {
    this.#before = before;
  }

  get top(): T | undefined {
    return this.#items[0];
  }

  add(item: T): void {
    this.#items.push(item);
    this.#sift(item, this.#items.length - 1);
  }

  remove(item: T): void {
    const last = this.#items.pop() as T;
    if (last !== item) this.#sift(last, item.position);
    item.position = -1;
  }

  #sift(item: T, from: number): void {
    const items = this.#items;
    let at = from;
    while (at > 0 && this.#before(item, items[(at - 1) >> 1] as T)) at = this.#fill(at, (at - 1) >> 1);
    for (let child = 2 * at + 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && this.#before(items[child + 1] as T, items[child] as T)) child++;
      if (!this.#before(items[child] as T, item)) break;
      at = this.#fill(at, child);
    }
    items[at] = item;
    item.position = at;
  }

  /** Moves a neighbour into the hole, and returns the hole that this leaves. */
  #fill(hole: number, neighbour: number): number {
    const moved = this.#items[neighbour] as T;
    this.#items[hole] = moved;
    moved.position = hole;
    return neighbour;
  }
}
