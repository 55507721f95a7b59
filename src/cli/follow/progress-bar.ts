import type { Span } from "../terminal.ts";

const WIDTH = 30;

export function progressBar(done: number, total: number, label: string): Span[] {
  const filled = total === 0 ? WIDTH : Math.min(WIDTH, Math.floor((WIDTH * done) / total));
  return [["cyan", "█".repeat(filled)], ["dim", "░".repeat(WIDTH - filled)], ` ${done}/${total} ${label}`];
}
