import { isoTime } from "../model/runs.ts";
import type { Json } from "../model/spec.ts";
import { note, print, printable, printExactly, type Span, unicodeEscape } from "./terminal.ts";
import { stateStyle } from "./wording.ts";

export const FORMATS = ["table", "json", "plain", "yaml"] as const;
export type Format = (typeof FORMATS)[number];

export type Row = Record<string, Json>;

interface Layout<R> {
  /** What a table shows, where that is less than every field. */
  columns?: (keyof R & string)[];
  /** Said in place of an empty table. */
  empty?: string;
}

export const timeField = (time: number | null | undefined): string | null => (time == null ? null : isoTime(time));

function cell(value: Json | undefined): string {
  if (value === null || value === undefined) return "";
  const isWords = Array.isArray(value) && value.every((item) => typeof item !== "object");
  const text = isWords ? value.join(",") : typeof value === "object" ? JSON.stringify(value) : String(value);
  return printable(text).replace(/\s*[\t\n]\s*/g, " ");
}

/** A header and a line for each row, in aligned columns. */
function tableLines(rows: Row[], columns: string[]): Span[][] {
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
  const widths = columns.map((_, index) => lines.reduce((most, line) => Math.max(most, line[index]?.length ?? 0), 0));
  return lines.map((line, number) => {
    const last = line.findLastIndex((text) => text !== "");
    return line.slice(0, last + 1).map((text, index): Span => {
      const style = number === 0 ? "bold" : columns[index] === "state" ? stateStyle(text) : undefined;
      return [style, index === last ? text : text.padEnd((widths[index] ?? 0) + 2)];
    });
  });
}

/** With the controls that JSON leaves as they are escaped too, so that it reads the same on a terminal. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, unicodeEscape)}\n`;
}

export async function yamlText(value: unknown): Promise<string> {
  // YAML 1.1 is what Python reads, and there an unquoted "no" or date is not text.
  return (await import("yaml")).stringify(value, { version: "1.1", aliasDuplicateObjects: false });
}

/** `json` and `yaml` hold every field. `plain` is a table's columns with tabs between them. */
export async function printRows<R extends Row>(format: Format, rows: R[], layout: Layout<R> = {}): Promise<void> {
  if (format === "json") return printExactly(jsonText(rows));
  if (format === "yaml") return printExactly(await yamlText(rows));
  if (rows.length === 0) return layout.empty === "" ? undefined : note(layout.empty ?? "There are none.");
  const columns = layout.columns ?? Object.keys(rows[0] ?? {});
  if (format === "table") for (const line of tableLines(rows, columns)) print(...line);
  else
    for (const line of [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))]) print(line.join("\t"));
}
