export { simulate } from "./simulate.ts";
export type {
  ClearOptions,
  FiredCallback,
  Script,
  ScriptedTry,
  SimulatedRun,
  SimulatedRuns,
  SimulatedTask,
  SimulatedTry,
  SimulateOptions,
  Step,
  TriggeredRun,
} from "./types.ts";
