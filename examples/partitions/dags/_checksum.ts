import { renderer, runProgram, taskKind } from "millrace";

/** A kind of our own. Its body is a file's path, and its output that file's checksum. */
export const checksum = taskKind<string, object, string>({
  name: "checksum",
  body: (z) => z.string().min(1),
  templates: (path) => ({ path }),
  async run(call) {
    const path = await renderer(call).text("path", call.body);
    const line = await runProgram(call, { argv: ["cksum", "--", path] });
    return line.slice(0, line.indexOf(" "));
  },
});
