import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { ROOT } from "../support/project.ts";
import type { Client } from "../support/web-server.ts";
import { departures, operationsOf } from "./openapi-check.ts";

/** The path of Airflow's `v2-rest-api-generated.yaml`, which is not ours to commit. docs/http-api.md says where it is. */
const SPEC = process.env.AIRFLOW_OPENAPI;

/** A request's parameters and body fields, each with its default. */
function inputsOf(document: any, { parameters = [], requestBody }: any): Map<string, unknown> {
  const given = requestBody?.content["application/json"].schema;
  const body = given?.$ref ? document.components.schemas[given.$ref.split("/").at(-1)] : given;
  return new Map([
    ...parameters.filter((one: any) => one.in === "query").map(({ name, schema }: any) => [`?${name}`, schema.default]),
    ...Object.entries<any>(body?.properties ?? {}).map(([name, field]) => [name, field.default]),
  ]);
}

export function airflowSpecSuite(tour: { api: Client }): void {
  describe.runIf(SPEC)("against Airflow's own document", () => {
    const airflow = SPEC && parse(readFileSync(SPEC, "utf8"));
    const ourDocument = () => tour.api.ok("GET /openapi.json");

    test("each reply has its status and fits its schema", () => {
      // Airflow itself answers 204 there, whatever its document says.
      expect(departures(airflow, tour.api.replies)).toEqual(["DELETE /api/v2/dags/{dag_id}: status 204"]);
    });

    test("each of its parameters and fields is taken, with the same default", async () => {
      const document = await ourDocument();
      const theirs = operationsOf(airflow);
      for (const [name, operation] of operationsOf(document)) {
        if (!name.includes(" /api/v2/")) continue;
        expect(theirs.has(name), name).toBe(true);
        const ours = inputsOf(document, operation);
        for (const [input, fallback] of inputsOf(airflow, theirs.get(name))) {
          expect.soft(ours.has(input), `${name} ${input}`).toBe(true);
          if (fallback !== undefined) expect.soft(ours.get(input), `${name} ${input}`).toEqual(fallback);
        }
      }
    });

    test("the manual lists exactly the routes that we do not serve", async () => {
      const ours = operationsOf(await ourDocument());
      const missing = [...operationsOf(airflow).keys()].filter((name) => !ours.has(name));
      const section = /### Not served\n([^#]*)/.exec(readFileSync(join(ROOT, "docs/http-api.md"), "utf8"))![1]!;
      const listed = [...section.matchAll(/`([A-Z]+) (\S+)`/g)].map(([, method, path]) => {
        const long = path!
          .replace("TASK", "RUN/taskInstances/{task_id}")
          .replace("RUN", "/dags/{dag_id}/dagRuns/{dag_run_id}");
        return `${method} /api/v2${long}`;
      });
      expect(listed.sort()).toEqual(missing.sort());
    });
  });
}
