const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200].map((s) => s * 1000);
const DAY_MS = 86_400_000;

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

export function timeStep(leastMs: number): number {
  if (leastMs < 1000) return roundStep(Math.max(1, leastMs));
  return TIME_STEPS.find((step) => step >= leastMs) ?? DAY_MS * roundStep(Math.max(1, leastMs / DAY_MS));
}

/** Multiples of `step` that enclose a range: at least two. */
export function ticksOver(least: number, most: number, step: number): number[] {
  const first = Math.floor(least / step);
  const length = Math.max(2, Math.ceil(most / step) - first + 1);
  return Array.from({ length }, (_, at) => (first + at) * step);
}
