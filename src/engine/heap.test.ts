import fc from "fast-check";
import { expect, test } from "vitest";
import { Heap } from "./heap.ts";

test("the top is the least item, whatever is added and removed", () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(50)), { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(steps, (actions) => {
      const heap = new Heap<{ value: number; position: number }>((a, b) => a.value < b.value);
      const items: { value: number; position: number }[] = [];
      for (const [removes, value] of actions) {
        if (removes && value % 3 > 0 && items.length > 0) heap.remove(items.splice(value % items.length, 1)[0]!);
        else heap.add(items[items.push({ value, position: -1 }) - 1]!);
        expect(heap.top?.value ?? Infinity).toBe(Math.min(...items.map((item) => item.value)));
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
