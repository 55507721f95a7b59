import type { Bundle } from "../model/catalog.ts";
import type { Limits } from "../model/limits.ts";
import type { FileDescription } from "../model/spec.ts";
import { DAY_MS } from "../model/time/duration.ts";
import type { DagDefinition } from "../sdk/definition.ts";
import { checkTemplates } from "./describe/check-templates.ts";
import { describeFile } from "./describe-file.ts";
import { importBundle, readsOf } from "./import-bundle.ts";
import { collect, findDag, type LoadedFile } from "./loaded-file.ts";

/** Over a year, so that a date made from today's year moves too. */
const AHEAD_MS = 400 * DAY_MS;

const startOf = ({ options: { startDate } }: DagDefinition): string | undefined =>
  startDate instanceof Date ? startDate.toJSON() : startDate;

/** The file's DAGs as they would be on a later day. None if it cannot be imported twice. */
async function dagsLater(bundle: Bundle, dagsFolder: string, limits: Limits): Promise<DagDefinition[]> {
  const TrueDate = Date;
  const now = (): number => TrueDate.now() + (Date === TrueDate ? 0 : AHEAD_MS);
  globalThis.Date = new Proxy(TrueDate, {
    construct: (target, args, subclass) => Reflect.construct(target, args.length === 0 ? [now()] : args, subclass),
    get: (target, key) => (key === "now" ? now : Reflect.get(target, key)),
  });
  try {
    return collect(await importBundle({ ...bundle }, dagsFolder, limits), bundle.file, dagsFolder).dags;
  } catch {
    return [];
  } finally {
    globalThis.Date = TrueDate;
  }
}

/** All that loading a file tells. A `startDate` that its sources do not spell out is put to the test of a later day. */
export async function describeBundle(loaded: LoadedFile, bundle: Bundle, limits: Limits): Promise<FileDescription> {
  const description = await checkTemplates(describeFile(loaded, limits), loaded.file);
  const reads = readsOf(bundle);
  const texts = Object.values({ ...bundle.sources, ...reads });
  const days = new Set(texts.flatMap((text) => text?.match(/\d{4}-\d\d-\d\d/g) ?? []));
  const computed = description.dags.filter(({ id, startDate }) => {
    return startDate !== null && !days.has(startOf(findDag(loaded, id))?.slice(0, 10) ?? "");
  });
  if (computed.length > 0) {
    const later = new Map((await dagsLater(bundle, loaded.dagsFolder, limits)).map((dag) => [dag.id, startOf(dag)]));
    for (const spec of computed) {
      if (later.has(spec.id) && later.get(spec.id) !== startOf(findDag(loaded, spec.id))) spec.startDateMoves = true;
    }
  }
  return { ...description, reads };
}
