import { runCli } from "./program.ts";

// Stands if the process runs out of work before the command has ended.
process.exitCode = 1;
void runCli(process.argv.slice(2)).then((status) => {
  process.exitCode = status;
});
