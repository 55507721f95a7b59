import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasPostgres, type Postgres, startPostgres } from "../support/postgres.ts";
import { Project } from "../support/project.ts";
import { type Client, serve } from "../support/web-server.ts";
import { airflowSpecSuite } from "./airflow-spec-suite.ts";
import { departures, operationFor, operationsOf } from "./openapi-check.ts";
import { resourceSuite } from "./resource-suite.ts";
import { runSuite } from "./run-suite.ts";
import { SHOP } from "./shop.ts";

// One tour of the API on each database. Its steps build on each other, and the last ones judge every reply.
describe.each(["SQLite", ...(hasPostgres ? ["PostgreSQL"] : [])])("Airflow's API on %s", (database) => {
  const tour = {} as { api: Client; project: Project; stderr(): string };
  let postgres: Postgres | undefined;

  beforeAll(async () => {
    if (database === "PostgreSQL") postgres = await startPostgres();
    tour.project = new Project(SHOP, { MILLRACE_DATABASE_URL: await postgres?.freshDatabase() });
    const { admin, running } = await serve(tour.project);
    await running.says(/scheduler is running/);
    Object.assign(tour, { api: admin, stderr: () => running.stderr });
  });
  afterAll(async () => {
    await tour.project.remove();
    await postgres?.stop();
  });

  runSuite(tour);
  resourceSuite(tour);

  test("the tour has used every route, and each reply fits our OpenAPI document", async () => {
    const document = await tour.api.ok("GET /openapi.json");
    const names = [...operationsOf(document).keys()].filter((name) => name.includes(" /api/v2/"));
    const used = new Set(
      tour.api.replies.filter(({ status }) => status < 300).map((reply) => operationFor(names, reply)),
    );
    expect(names.filter((name) => !used.has(name))).toEqual([]);
    expect(departures(document, tour.api.replies)).toEqual([]);
    expect(
      tour.api.replies.filter(({ status }) => status >= 500),
      tour.stderr(),
    ).toEqual([]);
  });

  airflowSpecSuite(tour);
});
