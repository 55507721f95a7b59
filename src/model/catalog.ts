import type { DagSpec, ListenerEvent, LoadProblem } from "./spec.ts";
import type { Interval, Tick } from "./timetable.ts";

/** A DAG file with its local imports, ready to run wherever its packages are. `hash` covers the other fields. */
export interface Bundle {
  hash: string;
  /** The entry file, relative to the DAG folder. */
  file: string;
  code: string;
  /** The text of each of the user's files in it, by path relative to the DAG folder. */
  sources: Record<string, string>;
  /** Being loaded for the first time: files that it asks for, such as a `.sql`, come from the disk, not `sources`. */
  draft?: true;
}

/** One state of a DAG's code. `id` is the hash of bundle and spec. */
export interface DagVersion {
  id: string;
  bundle: string;
  spec: DagSpec;
}

/** What the loader remembers of a file, so that it need not load it again. */
export interface FileRecord {
  path: string;
  /** The loader's own note of everything that the result depended on. */
  fingerprint: string;
  /** Its last bundle that loaded, which its listeners run from. */
  bundle: string | null;
  listeners: ListenerEvent[][];
  problems: LoadProblem[];
  loadedAt: number;
}

/** The part of a DAG's row that the engine writes. */
export interface DagProgress {
  dagId: string;
  paused: boolean;
  /** The last interval that the schedule has dealt with. */
  lastScheduled: Interval | null;
  nextTick: Tick | null;
  /** Asset events up to this id are used. A new DAG starts at the latest. */
  assetCursor: number;
}

/** The part of a DAG's row that the loader writes: enough to list it without its spec. */
export interface DagListing extends Pick<DagSpec, "schedule" | "timezone" | "tags" | "description"> {
  dagId: string;
  file: string;
  /** Its newest version that loaded. */
  version: string;
  /** No file defines it any more: it keeps its history, and gets no new runs. */
  stale: boolean;
  loadedAt: number;
}

export interface DagRecord extends DagListing, DagProgress {
  createdAt: number;
}

/** The result of loading files, stored in one transaction. */
export interface CatalogUpdate {
  bundles: Bundle[];
  versions: DagVersion[];
  files: FileRecord[];
  removedFiles: string[];
  /** `paused` applies only to a DAG that is new. */
  dags: (DagListing & { paused: boolean })[];
}
