import type { Place } from "../spec.ts";

/** `orders.ts:14:3`, with as much as is known. */
export function describePlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== null).join(":");
}
