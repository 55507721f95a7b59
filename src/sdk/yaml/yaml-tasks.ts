import { didYouMean } from "../../model/text/nearest-name.ts";
import {
  type DagDefinition,
  definitionOf,
  type GroupDefinition,
  setOrigin,
  type TaskDefinition,
} from "../definition.ts";
import type { Output } from "../handles.ts";
import type { Scope, ScopeTypes } from "../scope.ts";
import { shown } from "../shown.ts";
import { convert, convertOptions, type Reading } from "./convert.ts";
import { type DataFile, isMapping, type Path } from "./data-file.ts";
import { originAt } from "./origin.ts";
import { KINDS, ROLES, shapesOf, takesRole, YAML_GROUP_SHAPE } from "./shapes.ts";

type Options = Record<string, unknown>;
type Methods = Record<keyof Scope<ScopeTypes>, (...args: unknown[]) => object>;

/** Suggesting a name costs a pass over all of them. */
const MOST_SUGGESTIONS = 20;

/** What Airflow and other tools call a task's body, with what to write here. */
const OTHER_BODIES: [RegExp, string][] = [
  [/^(bash(_command)?|script|run)$/, ' Did you mean "shell"?'],
  [/^python(_callable.*)?$/, " To run Python, write command: [python3, script.py]."],
  [/^operator$/, " That key takes the place of an operator."],
];

function kindHint(key: string): string {
  return OTHER_BODIES.find(([names]) => names.test(key))?.[1] ?? didYouMean(key, Object.keys(KINDS));
}

/** Declares the tasks and groups of a file, and then turns the ids that they name into handles. */
export class YamlTasks {
  readonly #dag: DagDefinition;
  readonly #data: DataFile;
  readonly #handles = new Map<string, object>();
  readonly #members: { handle: object; path: Path; reading: Reading }[] = [];

  constructor(dag: DagDefinition, data: DataFile) {
    this.#dag = dag;
    this.#data = data;
  }

  /** What is refused through it is reported along with the SDK's own problems. */
  readingFor(subject: string): Reading {
    const data = this.#data;
    return {
      data,
      refuse: (path, message) => {
        this.#dag.mistakes.push({
          site: {},
          origin: { locate: () => data.locate(path) },
          message: `${subject}: ${message}`,
        });
      },
    };
  }

  declare(scope: object, tasks: unknown, above: Path, outer: Reading): void {
    if (!isMapping(tasks)) {
      const got = tasks === undefined || tasks === null ? "missing" : Array.isArray(tasks) ? "a list" : shown(tasks);
      outer.refuse(
        [...above, "tasks"],
        `tasks must be a mapping from each task's id to its options, such as { extract: { shell: ./extract.sh } }, but is ${got}.`,
      );
      return;
    }
    for (const [id, given] of Object.entries(tasks)) {
      const path = [...above, "tasks", id];
      const written = isMapping(given) ? given : {};
      const isGroup = "tasks" in written;
      const reading = this.readingFor(`${isGroup ? "group" : "task"} ${shown(id)}`);
      const handle = isGroup
        ? this.#group(scope as Methods, id, written, path, reading)
        : this.#task(scope as Methods, id, written, path, reading);
      this.#handles.set((definitionOf(handle) as TaskDefinition).id, handle);
      this.#members.push({ handle, path, reading });
    }
  }

  link(): void {
    for (const { handle, path, reading } of this.#members) {
      const member = definitionOf(handle) as TaskDefinition | GroupDefinition;
      const options = member.options as Options;
      const find = (given: unknown, ...steps: Path): unknown => this.#find(member, given, [...path, ...steps], reading);
      for (const name of ["after", "setups"]) {
        if (options[name] !== undefined)
          options[name] = [options[name]].flat().flatMap((id, at) => find(id, name, at) ?? []);
      }
      if (options.over !== undefined && !Array.isArray(options.over)) options.over = find(options.over, "over") ?? [];
      if (isMapping(options.inputs)) {
        const found = Object.entries(options.inputs).map(([name, id]) => [name, find(id, "inputs", name)]);
        options.inputs = Object.fromEntries(found.filter(([, output]) => output !== undefined));
      }
    }
  }

  #group(scope: Methods, id: string, { tasks, ...written }: Options, path: Path, reading: Reading): object {
    const options = convertOptions(YAML_GROUP_SHAPE, written, path, reading);
    const group = options.over === undefined ? scope.group(id, options) : scope.mapGroup(id, options);
    setOrigin(group, originAt(this.#data, path));
    this.declare(group, tasks, path, reading);
    return group;
  }

  /** One that cannot be made becomes an empty task, so that those which name it get no problem of their own. */
  #task(scope: Methods, id: string, written: Options, path: Path, reading: Reading): object {
    const [key, second] = Object.keys(written).filter((name) => Object.hasOwn(KINDS, name));
    if (key === undefined) {
      const slip = Object.keys(written).find((name) => kindHint(name) !== "");
      const hint = slip === undefined ? "" : kindHint(slip);
      reading.refuse(
        [...path, slip ?? ""],
        `it must say what to do, with one of ${Object.keys(KINDS).join(", ")}; or with tasks, for a group.${hint}`,
      );
      return scope.empty(id);
    }
    if (second !== undefined) {
      reading.refuse([...path, second], `it has both ${key} and ${second}. Make a task of each.`);
      return scope.empty(id);
    }
    const custom = KINDS[key] ?? null;
    const { [key]: given, role: givenRole, ...rest } = written;
    const role = takesRole(custom) ? ROLES.find((name) => name === givenRole) : undefined;
    if (role === undefined && givenRole !== undefined) {
      const why = takesRole(custom)
        ? `role must be one of ${ROLES.join(", ")}, but is ${shown(givenRole)}`
        : `${key} takes no role. Remove it`;
      reading.refuse([...path, "role"], `${why}.`);
    }
    const shapes = shapesOf(key, role);
    const options = convertOptions(shapes.options, rest, path, reading);
    const body = convert(shapes.body, given ?? undefined, [...path, key], reading);
    const mistakesBefore = this.#dag.mistakes.length;
    const handle = custom === null ? scope.empty(id, options) : scope.use(custom, id, options, body);
    // Such as a `.sql` file that is not there.
    for (const mistake of this.#dag.mistakes.slice(mistakesBefore))
      mistake.origin = originAt(this.#data, [...path, key]);
    if (role !== undefined) (definitionOf(handle) as TaskDefinition).kind = role;
    setOrigin(handle, originAt(this.#data, path, "body" in written ? {} : { body: key }));
    return handle;
  }

  /** An id is looked up in the member's own group first, and then further out. */
  #find(member: TaskDefinition | GroupDefinition, given: unknown, path: Path, reading: Reading): unknown {
    const { task: id, pick, ...stray } = isMapping(given) ? given : { task: given, pick: undefined };
    if (typeof id !== "string" || Object.keys(stray).length > 0) {
      return reading.refuse(
        path,
        `name a task by its id, or a field of its output with { task, pick }, not with ${shown(given)}.`,
      );
    }
    const prefixes: string[] = [];
    for (let group = member.group; group !== null; group = group.group) prefixes.push(`${group.id}.`);
    const found = [...prefixes, ""].map((prefix) => this.#handles.get(prefix + id)).filter(Boolean);
    // A task may follow an outer one that has its own name.
    const handle = found.find((other) => definitionOf(other) !== member) ?? found[0];
    if (handle === undefined) return reading.refuse(path, `there is no task or group ${shown(id)}.${this.#hint(id)}`);
    if (pick === undefined || !("pick" in handle)) return handle;
    return String(pick)
      .split(".")
      .reduce((output, field) => output.pick(field) as typeof output, handle as Output<Options>);
  }

  #hint(id: string): string {
    if (this.#dag.mistakes.length >= MOST_SUGGESTIONS) return "";
    if (id.includes(",")) return ` For several, write a list: [${id}].`;
    const ids = [...this.#handles.keys()];
    const inGroup = ids.find((other) => other.endsWith(`.${id}`));
    return didYouMean(inGroup ?? id, ids);
  }
}
