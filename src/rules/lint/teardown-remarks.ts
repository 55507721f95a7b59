import { isTeardown, relatives, type TaskNode, teardownsOf } from "../dag-graph.ts";
import type { Remark } from "./remark.ts";

const isSetup = ({ spec }: TaskNode): boolean => spec.kind === "setup";

export function* teardownRemarks(node: TaskNode): Generator<Remark> {
  if (!isTeardown(node) || node.upstream.some(isSetup)) return;
  const setup = [...relatives([node], "upstream")].find((above) => isSetup(above) && teardownsOf(above).length === 0);
  if (setup === undefined) return;
  const { id } = setup.spec;
  yield {
    code: "unpaired-teardown",
    severity: "warning",
    task: node.spec,
    message: `is a teardown of no setup, and the setup ${id} above it has no teardown. Nothing pairs them when ${id} fails or is cleared.`,
    fix: `Name ${id} in its setups.`,
  };
}
