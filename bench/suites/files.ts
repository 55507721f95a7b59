import { medianOf } from "../measure.ts";
import { provenMs } from "../probes.ts";
import { dagFile, withProject } from "../project.ts";
import type { Suite } from "../suite.ts";
import type { Row } from "../table.ts";

const SHARED = { "dags/_rows.ts": "export const rows = (count: number): number[] => Array(count).fill(1);\n" };

/** Three tasks and an import, in folders of a hundred. */
function file(nth: number, lastTask = "load"): Record<string, string> {
  const body = `import { rows } from "../_rows.ts";
    const extract = d.task("extract", () => rows(${nth}));
    const total = d.task("total", { inputs: { extract } }, ({ inputs }) => inputs.extract.length);
    d.task("${lastTask}", { after: [total], retries: 2 }, () => {});`;
  const [text = ""] = Object.values(dagFile(`dag_${nth}`, body));
  return { [`dags/team_${Math.floor(nth / 100)}/dag_${nth}.ts`]: text };
}

function folderOf(count: number): Promise<Row[]> {
  const files = Object.assign({}, SHARED, ...Array.from({ length: count }, (_, nth) => file(nth)));
  return withProject(files, async (project) => {
    const listMs = (): Promise<number> => provenMs(["dags list", `dag_${count - 1}`], project.said);
    let edits = 0;
    const editMs = (): Promise<number> => {
      project.write(file(5, `edit_${++edits}`));
      return provenMs(["tasks list dag_5", `edit_${edits}`], project.said);
    };
    const times = {
      "`dags list`, cold": await listMs(),
      "`dags list`, cached": await medianOf(5, listMs),
      "`tasks list` after one edit": await medianOf(5, editMs),
    };
    const loaded = JSON.parse(await project.cli("dags", "list", "-o", "json")).length;
    if (loaded !== count) throw new Error(`${loaded} of ${count} DAGs loaded`);
    const size = `${count.toLocaleString("en-US")} DAG files`;
    return Object.entries(times).map(([name, value]) => ({ measure: `${size}: ${name}`, value, unit: "ms" }));
  });
}

export const suite: Suite = async function* () {
  yield* await folderOf(1000);
  yield* await folderOf(10_000);
};
