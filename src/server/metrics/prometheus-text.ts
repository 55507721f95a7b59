/** A metric's series, each with the value of its one label, or with null where it has none. */
type Series<T> = Iterable<readonly [string | null, T]>;

interface MetricHead {
  name: string;
  help: string;
  label?: string;
}

const BUCKETS_SECONDS = [0.01, 0.1, 1, 10, 60, 300, 900, 3600, 14_400, Number.POSITIVE_INFINITY];

export class Histogram {
  /** Each holds only its own range; they are added up when they are written. */
  readonly counts = BUCKETS_SECONDS.map(() => 0);
  sumSeconds = 0;

  observe(ms: number): void {
    const seconds = Math.max(0, ms) / 1000;
    const bucket = BUCKETS_SECONDS.findIndex((bound) => seconds <= bound);
    this.counts[bucket] = (this.counts[bucket] ?? 0) + 1;
    this.sumSeconds += seconds;
  }
}

function numberText(value: number): string {
  return value === Number.POSITIVE_INFINITY ? "+Inf" : String(value);
}

function labelsText(head: MetricHead, value: string | null, ...more: string[]): string {
  const escaped = value?.replace(/[\\"]/g, "\\$&").replaceAll("\n", "\\n");
  const labels = escaped === undefined ? more : [`${head.label}="${escaped}"`, ...more];
  return labels.length > 0 ? `{${labels.join(",")}}` : "";
}

function headText({ name, help }: MetricHead, type: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
}

export function numbersText(type: "counter" | "gauge", head: MetricHead, series: Series<number>): string {
  let text = headText(head, type);
  for (const [label, value] of series) text += `${head.name}${labelsText(head, label)} ${numberText(value)}\n`;
  return text;
}

export function histogramsText(head: MetricHead, series: Series<Histogram>): string {
  let text = headText(head, "histogram");
  for (const [label, { counts, sumSeconds }] of series) {
    let count = 0;
    BUCKETS_SECONDS.forEach((bound, bucket) => {
      count += counts[bucket] ?? 0;
      text += `${head.name}_bucket${labelsText(head, label, `le="${numberText(bound)}"`)} ${count}\n`;
    });
    const labels = labelsText(head, label);
    text += `${head.name}_sum${labels} ${sumSeconds}\n${head.name}_count${labels} ${count}\n`;
  }
  return text;
}
