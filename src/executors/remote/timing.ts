/** Everything that is periodic between a scheduler and its workers happens this often within the worker timeout. */
const BEATS_PER_TIMEOUT = 6;

export function beatMsOf(timeoutMs: number): number {
  return timeoutMs / BEATS_PER_TIMEOUT;
}
