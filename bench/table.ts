export type Unit = "ms" | "s" | "ms/hop" | "tasks/s" | "runs/s" | "MB" | "kB" | "% of a core" | "per task" | "open";

export interface Row {
  measure: string;
  value: number;
  unit: Unit;
  /** A peer, or what the work costs by itself, in the same unit and the same sitting. */
  beside?: { name: string; value: number };
  /** How many times as good as `beside` it should be, or with no `beside`, the most that it should be. */
  goal?: number;
}

const figure = (value: number): string =>
  Number(value.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 4 });

function cells({ measure, value, unit, beside, goal }: Row): string[] {
  const ours = `${figure(value)} ${unit}`;
  const verdict = (text: string, met: boolean): string => `${text}: ${met ? "met" : "MISSED"}`;
  if (beside === undefined)
    return [measure, ours, "", "", goal === undefined ? "" : verdict(`under ${figure(goal)}`, value <= goal)];
  const ratio = unit.endsWith("/s") ? value / beside.value : beside.value / value;
  const target = goal === undefined ? "" : verdict(`${goal}x`, ratio >= goal);
  return [measure, ours, `${beside.name} ${figure(beside.value)}`, `${figure(ratio)}x`, target];
}

/** As Markdown, which also reads well in a terminal. */
export function table(rows: Row[]): string {
  const head = ["Measure", "Millrace", "Beside", "Ratio", "Goal"];
  const body = rows.map(cells);
  const widths = head.map((title, column) => Math.max(title.length, ...body.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string =>
    `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n");
}
