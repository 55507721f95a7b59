import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { checkExecutor } from "../../src/app/executors.ts";
import { readSettings, SETTINGS } from "../../src/app/settings.ts";
import { ROOT } from "../support/project.ts";
import { hasPrograms, programPath } from "../support/servers.ts";

it.skipIf(!hasPrograms("docker-compose"))("has a Compose file that Compose and Millrace both accept", async () => {
  const env = { POSTGRES_PASSWORD: "password", MILLRACE_SECRET_KEY: "k".repeat(32) };
  // `config` only reads the file.
  const words = ["-f", join(ROOT, "deploy/compose.yaml"), "config", "--format", "json"];
  const { services } = JSON.parse(execFileSync(programPath("docker-compose")!, words, { env, encoding: "utf8" }));
  const variables = Object.values(SETTINGS).map(({ variable }) => variable);
  for (const { environment } of [services.scheduler, services.worker]) {
    expect(variables).toEqual(expect.arrayContaining(Object.keys(environment)));
    await checkExecutor(readSettings({}, environment));
  }
});
