import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";

const tsc = join(import.meta.dirname, "../../node_modules/.bin/tsc");

test("the types are inferred as inference.test-d.ts says", () => {
  const { status, stdout } = spawnSync(tsc, ["-p", import.meta.dirname], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
