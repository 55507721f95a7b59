import { dag, dagsFrom, slack } from "millrace";
import { z } from "zod";

/** What a team may decide. Everything else is the platform's. */
const Rules = z.strictObject({
  schedule: z.string(),
  retries: z.int().min(0).max(5).default(2),
  max_active_runs: z.int().min(1).default(1),
  spark: z.strictObject({
    application: z.string(),
    args: z.array(z.string()).default([]),
    executor_memory: z.string().default("1g"),
  }),
  failed_mentions: z.array(z.string()).min(1),
});

export default dagsFrom("teams/*/rules.yaml", Rules, (rules, file) => {
  const team = dag(`${file.folder}_rules`, {
    schedule: rules.schedule,
    maxActiveRuns: rules.max_active_runs,
    dagrunTimeout: "90m",
    tags: [file.folder],
    onFailureCallback: slack({ connection: "alerts", mentions: rules.failed_mentions }),
  });
  team.spark(
    "apply_rules",
    {
      retries: rules.retries,
      cwd: `teams/${file.folder}`,
      executorMemory: rules.spark.executor_memory,
      applicationArgs: rules.spark.args,
    },
    rules.spark.application,
  );
  return team;
});
