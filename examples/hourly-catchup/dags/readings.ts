import { dag } from "millrace";

/** Stands in for an outage, so that there is something to catch up on. */
const BAD_HOUR = "2026-03-09T02:00:00.000Z";

export const readings = dag("readings", {
  description: "A task that fails makes up for the missed hour in the next run",
  schedule: "@hourly",
  startDate: "2026-03-09",
  endDate: "2026-03-09T05:00",
});

// Made-up meter readings, one for each quarter of an hour.
const extract = readings.task("extract", ({ dataInterval: { start } }) =>
  [0, 15, 30, 45].map((minute) => ({ at: new Date(start.getTime() + minute * 60_000), wattHours: 200 + minute })),
);

const transform = readings.task("transform", { taskCatchup: true, inputs: { hours: extract } }, (ctx) => {
  if (ctx.logicalDate.toISOString() === BAD_HOUR) throw new Error("the calibration service is down");
  ctx.log.info("Covering", ctx.sinceLastSuccess);
  // There is one entry for each run in the window. It is undefined where that run's task gave nothing.
  return ctx.inputs.hours.flatMap((hour = []) => hour.map(({ at, wattHours }) => ({ at, kwh: wattHours / 1000 })));
});

readings.sql(
  "load",
  { taskCatchup: true, inputs: { batches: transform }, database: "../data/readings.db" },
  `CREATE TABLE IF NOT EXISTS readings (at TEXT PRIMARY KEY, kwh REAL NOT NULL, loaded_by TEXT NOT NULL);
   DELETE FROM readings
   WHERE at >= {{ since_last_success.start | ts }} AND at < {{ since_last_success.end | ts }};
   {% for batch in inputs.batches if batch %}
   INSERT OR REPLACE INTO readings SELECT value ->> 'at', value ->> 'kwh', {{ ts }} FROM json_each({{ batch }});
   {% endfor %}`,
);
