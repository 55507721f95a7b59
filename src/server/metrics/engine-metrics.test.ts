import { expect, test } from "vitest";
import { newInstance } from "../../model/runs.ts";
import { EngineMetrics } from "./engine-metrics.ts";
import { numbersText } from "./prometheus-text.ts";

test("past 500 DAGs, the rest share a label", () => {
  const metrics = new EngineMetrics();
  const instance = newInstance(1, "a", -1);
  metrics.record(
    Array.from({ length: 700 }, (_, n) => ({ run: { dagId: `dag_${n}` } as any, instance, state: "failed" })),
  );
  const series = metrics.text().match(/^airflow_ti_failures.*/gm)!;
  expect([series.length, series.at(-1)]).toEqual([501, 'airflow_ti_failures{dag_id="(other)"} 200']);
});

test("a label stays text", () => {
  const text = numbersText("gauge", { name: "slots", help: "Slots.", label: "pool" }, [['a"} 1\n\\', 2]]);
  expect(text.split("\n")[2]).toBe('slots{pool="a\\"} 1\\n\\\\"} 2');
});
