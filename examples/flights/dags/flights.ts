import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { dag, replaceFile, SkipTask } from "millrace";
import { z } from "zod";
import { flightsOn } from "./_source.ts";

const DATA = join(import.meta.dirname, "../data");
const LATE_MINUTES = 15;

/** While it exists, readers know that the day is being worked on. */
const markerOf = (day: string): string => join(DATA, `${day}.loading`);

export const flights = dag("flights", {
  description: "US flight delays by day and airport, January to March 2001",
  schedule: "@daily",
  startDate: "2001-01-01",
  endDate: "2001-03-31",
  params: z.object({ badDayShare: z.number().min(0).max(1).default(0.35) }),
  defaultArgs: { retries: 2, retryDelay: "2s", idempotent: true },
});

const extract = flights.task("extract", async ({ ds }) => {
  await mkdir(DATA, { recursive: true });
  await writeFile(markerOf(ds), "");
  const found = flightsOn(ds);
  if (found.length === 0) throw new SkipTask(`there are no flights on ${ds}`);
  return found;
});

const transform = flights.task("transform", { inputs: { flights: extract } }, ({ inputs }) => {
  const airports = new Map<string, { origin: string; flights: number; late: number; delay: number }>();
  for (const { origin, delay } of inputs.flights) {
    const airport = airports.get(origin) ?? { origin, flights: 0, late: 0, delay: 0 };
    airport.flights += 1;
    airport.late += delay >= LATE_MINUTES ? 1 : 0;
    airport.delay += delay;
    airports.set(origin, airport);
  }
  const late = inputs.flights.filter(({ delay }) => delay >= LATE_MINUTES);
  return { airports: [...airports.values()], lateShare: late.length / inputs.flights.length };
});

const load = flights.sql(
  "load",
  { database: "../data/flights.db", inputs: { airports: transform.pick("airports") } },
  "sql/load.sql",
);

const lateShare = transform.pick("lateShare");

const judge = flights.branch("judge_day", { after: load, inputs: { lateShare } }, ({ inputs, params }) =>
  inputs.lateShare >= params.badDayShare ? "alert" : "all_clear",
);

const alert = flights.task("alert", { after: judge, inputs: { lateShare } }, async ({ ds, inputs, log }) => {
  const message = `${Math.round(inputs.lateShare * 100)}% of the flights on ${ds} were late`;
  log.warn(message);
  await replaceFile(join(DATA, "alerts", `${ds}.txt`), (file) => writeFile(file, `${message}\n`));
});

const allClear = flights.empty("all_clear", { after: judge });

// One of its two upstreams is always skipped, and under the default rule that would skip it too.
const joined = flights.empty("join", { after: [alert, allClear], triggerRule: "none_failed_min_one_success" });

// It runs after a failure too, and the run still fails.
flights.task("clean_up", { after: joined, triggerRule: "all_done" }, ({ ds }) => rm(markerOf(ds), { force: true }));
