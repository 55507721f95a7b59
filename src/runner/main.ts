// The entry of a task process. The SDK is imported now, so that a warmed-up process has it before its first job.
import "../sdk/index.ts";
import { PoolPipe } from "./pool-pipe.ts";
import { Runner } from "./runner.ts";

let runner: Runner;

const pipe = new PoolPipe((message) => {
  if (message.type !== "setup") return runner.hear(message);
  runner = new Runner(pipe, message);
  pipe.send({ type: "ready" });
});
