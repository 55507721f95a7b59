import { YAML_DAG } from "../../model/bundle-code.ts";
import type { Finding, FindingCode } from "../../model/findings.ts";
import type { DagSpec, TaskSpec } from "../../model/spec.ts";
import { snakeCase } from "../../model/text/snake-case.ts";

/** What one lint rule says of a task, or of the whole DAG. Tasks with the same remark share a finding. */
export interface Remark {
  code: FindingCode;
  severity: Finding["severity"];
  task: TaskSpec | null;
  message: string;
  fix: string;
}

/** An option's name as the DAG's file spells it. */
export type Spell = (option: string) => string;

export function spellingOf(dag: DagSpec): Spell {
  return YAML_DAG.test(dag.place?.file ?? "") ? snakeCase : (option) => option;
}
