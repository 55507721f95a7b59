import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export interface Flight {
  /** `2001/01/31 18:05` */
  date: string;
  /** Minutes. Negative for an early flight. */
  delay: number;
  distance: number;
  origin: string;
  destination: string;
}

let flights: Flight[] | undefined;

/** Task processes stay warm, so each reads the file once, however many days it extracts. */
export function flightsOn(day: string): Flight[] {
  const file = join(createRequire(import.meta.url).resolve("vega-datasets"), "../../data/flights-20k.json");
  flights ??= JSON.parse(readFileSync(file, "utf8")) as Flight[];
  const prefix = day.replaceAll("-", "/");
  return flights.filter(({ date }) => date.startsWith(prefix));
}
