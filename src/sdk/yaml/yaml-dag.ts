import { posix } from "node:path";
import { YAML_DAG } from "../../model/bundle-code.ts";
import { nearestName } from "../../model/text/nearest-name.ts";
import type { CarriedFile } from "../carried-files.ts";
import { dag } from "../dag.ts";
import { type DagDefinition, definitionOf, loadFailure, setOrigin } from "../definition.ts";
import { DAG_SHAPE } from "../schema/dag-schema.ts";
import { shown } from "../shown.ts";
import { convertOptions } from "./convert.ts";
import { isMapping, readDataFile } from "./data-file.ts";
import { originAt } from "./origin.ts";
import { YamlTasks } from "./yaml-tasks.ts";

/** Keys that only hold anchors, or that are for an editor. */
const NOT_OURS = /^(x-|\$schema$)/;

/** The DAG of a `*.dag.yaml`, made with the SDK's own builder, or else why there is none. */
export function yamlDag(carried: CarriedFile): object {
  const data = readDataFile(carried);
  if ("message" in data) return loadFailure(data);
  if (!isMapping(data.value)) {
    const got = data.value === null ? "this file is empty" : `this file holds ${shown(data.value)}`;
    const message = `${got}. A DAG is a mapping, with its options and tasks.`;
    return loadFailure({ place: data.locate([]), dagId: null, message, sourceLine: null });
  }

  const { dag_id: dagId, tasks, ...rest } = data.value;
  const options = {};
  const made = dag(
    (data.typedAt(["dag_id"]) ?? dagId ?? posix.basename(carried.file).replace(YAML_DAG, "")) as string,
    options,
  );
  setOrigin(made, originAt(data, [], { "": "dag_id" }));
  const members = new YamlTasks(definitionOf(made) as DagDefinition, data);
  const reading = members.readingFor(`DAG ${shown(made.dagId)}`);

  const written = Object.entries(rest).filter(([key]) => {
    const own = ["id", "name", "dag"].includes(key) ? "dag_id" : nearestName(key, ["dag_id", "tasks"]);
    if (own === undefined || Object.hasOwn(DAG_SHAPE, key)) return !NOT_OURS.test(key);
    return reading.refuse([key], `unknown option "${key}". Did you mean "${own}"?`);
  });
  Object.assign(options, convertOptions(DAG_SHAPE, Object.fromEntries(written), [], reading));
  members.declare(made, tasks, [], reading);
  members.link();
  return made;
}
