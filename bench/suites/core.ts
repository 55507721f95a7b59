import { hasPrograms } from "../../test/support/servers.ts";
import { bullmq } from "../peers/peers.ts";
import { withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import { compare, figuresOf, millrace, STANDARD, STANDARD_DAGS } from "../workloads.ts";

export const suite: Suite = async function* () {
  const ours = await withProject(STANDARD_DAGS, (project) => figuresOf(millrace(project), STANDARD));
  if (!hasPrograms("redis-server")) return yield* compare("", ours);
  for (const name of ["bullmq-aof-sandbox", "bullmq-aof"] as const) {
    yield* compare("", ours, await bullmq(name), { chain: 2, fan: 2, runs: 2 });
  }
};
