/** Edits that turn `a` into `b`; swapping two neighbours counts as one. */
function distance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? (beforeLast[j - 2] ?? i) + 1 : Infinity;
      const replaced = (last[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row.push(Math.min((last[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1, replaced, swapped));
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length] ?? 0;
}

const fold = (name: string): string => name.slice(0, 250).toLowerCase().replace(/[_-]/g, "");

/** The known name that `typed` was most likely meant to be, if any is close. */
export function nearestName(typed: string, known: Iterable<string>): string | undefined {
  const wanted = fold(typed);
  let best: string | undefined;
  let bestDistance = Math.max(1, Math.floor(wanted.length / 3)) + 1;
  for (const name of known) {
    const folded = fold(name);
    const isCutShort = wanted.length >= 4 && folded !== wanted && folded.startsWith(wanted);
    const edits = isCutShort ? 1 : distance(wanted, folded);
    // A name that has to be rewritten whole is no likelier than any other.
    if (edits < bestDistance && edits < Math.max(wanted.length, folded.length)) [best, bestDistance] = [name, edits];
  }
  return best;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const name = nearestName(typed, known);
  return name === undefined ? "" : ` Did you mean "${name}"?`;
}
