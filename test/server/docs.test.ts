import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROUTES } from "../../src/server/routes/all.ts";
import { ROOT } from "../support/project.ts";

const PAGE = join(ROOT, "docs/http-api.md");
const START = "<!-- Made from the routes: npx vitest run test/server/docs.test.ts --update -->";

function table(title: string, prefix: string, fits: (path: string) => boolean): string {
  const rows = ROUTES.filter(({ path }) => fits(path)).map(({ method, path, role, summary }) => {
    const short = path
      .slice(prefix.length)
      .replace("/dags/{dag_id}/dagRuns/{dag_run_id}", "RUN")
      .replace("RUN/taskInstances/{task_id}", "TASK");
    return `| \`${method} ${short}\` | ${role} | ${summary} |`;
  });
  return [`### ${title}`, "", "| Route | Role | Does |", "|---|---|---|", ...rows, ""].join("\n");
}

test("the manual's reference is that of the routes", async () => {
  const page = [
    readFileSync(PAGE, "utf8").split(START)[0] + START,
    "",
    table("At the root", "", (path) => !/^\/(api|ui)\//.test(path)),
    table("Under `/api/v2`", "/api/v2", (path) => path.startsWith("/api/v2/")),
    table("Under `/ui`", "/ui", (path) => path.startsWith("/ui/")),
  ];
  await expect(page.join("\n")).toMatchFileSnapshot(PAGE);
});
