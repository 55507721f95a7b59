import type { DagSpec, GroupSpec, TaskSpec } from "../../model/spec.ts";
import { groupBy } from "../../model/system/group-by.ts";
import { traitsOf } from "./task-traits.ts";

interface Language {
  task(task: TaskSpec, lines: string[]): string;
  group(group: GroupSpec, label: string): [open: string, close: string];
  edge(from: string, to: string): string;
}

const isChooser = ({ kind }: TaskSpec): boolean => kind === "branch" || kind === "short_circuit";

/** Each task inside its groups, and then the edges. */
function statements(spec: DagSpec, language: Language): string {
  const members = groupBy([...spec.tasks, ...spec.groups], (member) =>
    "parent" in member ? member.parent : member.group,
  );
  function inside(group: string | null): string[] {
    const lines = (members.get(group) ?? []).flatMap((member) => {
      const name = group === null ? member.id : member.id.slice(group.length + 1);
      if (!("parent" in member)) return language.task(member, [name, traitsOf(member)].filter(Boolean));
      const [open, close] = language.group(member, member.mapped ? `${name} (mapped)` : name);
      return [open, ...inside(member.id), close];
    });
    return lines.map((line) => `  ${line}`);
  }
  const edges = spec.tasks.flatMap(({ id, upstream }) => upstream.map((from) => `  ${language.edge(from, id)}`));
  return [...inside(null), ...edges].join("\n");
}

export function dot(spec: DagSpec): string {
  const quoted = (text: string): string =>
    `"${text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;").replaceAll("\n", "\\n")}"`;
  const body = statements(spec, {
    task: (task, lines) =>
      `${quoted(task.id)} [label=${quoted(lines.join("\n"))}${isChooser(task) ? ", shape=diamond" : ""}]`,
    group: ({ id }, label) => [`subgraph ${quoted(`cluster_${id}`)} { label=${quoted(label)}`, "}"],
    edge: (from, to) => `${quoted(from)} -> ${quoted(to)}`,
  });
  return `digraph ${quoted(spec.id)} {\n  rankdir=LR\n  node [shape=box, style=rounded]\n${body}\n}\n`;
}

export function mermaid(spec: DagSpec): string {
  // Ids such as `end` or `a--b` are Mermaid's own syntax, so nodes go by number.
  const names = new Map([...spec.tasks, ...spec.groups].map(({ id }, index) => [id, `n${index}`]));
  // A label is read as HTML and Markdown, in which only an underscore inside a word means nothing.
  const escaped = (text: string): string =>
    text.replace(
      /[^\p{L}\p{M}\p{N}_ ,.()-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu,
      (mark) => `#${mark.codePointAt(0)};`,
    );
  const body = statements(spec, {
    task(task, lines) {
      const label = `"${lines.map(escaped).join("<br>")}"`;
      return `${names.get(task.id)}${isChooser(task) ? `{${label}}` : `[${label}]`}`;
    },
    group: ({ id }, label) => [`subgraph ${names.get(id)} ["${escaped(label)}"]`, "end"],
    edge: (from, to) => `${names.get(from)} --> ${names.get(to)}`,
  });
  return `flowchart LR\n${body}\n`;
}
