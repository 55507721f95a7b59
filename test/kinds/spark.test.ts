import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { dag } from "../../src/sdk/index.ts";
import { connectionOf } from "../support/in-process.ts";
import { isAlive, openPool } from "../support/pool.ts";
import { AWKWARD, runTask } from "../support/templates.ts";

test("the options become spark-submit's arguments", async () => {
  const d = dag("d");
  const options = { connection: "spark", numExecutors: 4, jars: ["a.jar", "b.jar"], conf: { "spark.day": "{{ ds }}" } };
  d.spark("t", { ...options, sparkBinary: "echo", applicationArgs: ["--n", 1] }, "{{ params.job }}");
  const services = connectionOf({ connType: "spark", host: "lead", port: 7077, extra: { "deploy-mode": "client" } });
  expect((await runTask(d, { services, conf: { job: "job.py" } })).output).toBe(
    "--name d.t --master spark://lead:7077 --deploy-mode client --jars a.jar,b.jar --num-executors 4 " +
      "--conf spark.day=2026-03-09 job.py --n 1",
  );
  expect((await runTask(d, { services, conf: { job: "--help" } })).error).toContain("read it as a flag");
});

// With PySpark's spark-submit and Java on the PATH: TEST_SPARK=1 npx vitest run test/kinds/spark.test.ts
describe.runIf(process.env.TEST_SPARK)("real PySpark, in local mode", () => {
  const JOB = `import os, sys, time
from pyspark.sql import SparkSession
spark = SparkSession.builder.getOrCreate()
print("pids", os.getpid(), os.getppid(), "started")
if sys.argv[1] == "hang": time.sleep(600)
print(spark.range(100).groupBy().sum().first()[0], spark.conf.get("spark.day"), sys.argv[1])`;

  async function open() {
    const pool = await openPool(`
      const conf = { "spark.day": "{{ params.day }}", "spark.ui.enabled": false };
      const env = { SPARK_LOCAL_IP: "127.0.0.1" };
      d.spark("t", { master: "local[1]", conf, env, applicationArgs: ["{{ params.x }}"] }, "job.py");`);
    writeFileSync(join(pool.folder, "job.py"), JOB);
    return pool;
  }

  test("its last line is the output", async () => {
    const { output, log } = await (await open()).run("t", { conf: { day: "monday", x: AWKWARD } });
    expect(output, log).toBe(`4950 monday ${AWKWARD}`);
  });

  test("a timeout ends Python and the JVM", async () => {
    const { outcome, log } = await (await open()).run("t", { conf: { day: "", x: "hang" }, timeoutMs: 60_000 });
    expect(outcome.timedOut).toBe(true);
    expect(/pids (\d+) (\d+) started/.exec(log)?.slice(1).map(Number).map(isAlive)).toEqual([false, false]);
  });
});
