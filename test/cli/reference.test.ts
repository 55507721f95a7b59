import { expect, test } from "vitest";
import { cliPage, settingsPage } from "../../scripts/reference.ts";
import { loadCommands } from "../../src/cli/command-table.ts";

test("docs/cli.md is current; if not, run `npm run reference`", async () => {
  await expect(await cliPage()).toMatchFileSnapshot("../../docs/cli.md");
});

test("docs/settings.md is current; if not, run `npm run reference`", async () => {
  await expect(settingsPage()).toMatchFileSnapshot("../../docs/settings.md");
});

test("each example is of its own command, and uses only options that it has", async () => {
  for (const { usage, examples, options = {} } of await loadCommands()) {
    const flags = Object.values(options).flatMap((option) => option.flags.split(/[ ,]+/));
    for (const example of examples) {
      expect(`${example} `).toContain(`${usage.replace(/ [<[].*/, "")} `);
      const used = example.split(/ [|>] /)[0]!.match(/(?<= )--?[a-z][\w-]*/g) ?? [];
      expect([...flags, "--dags", "--home"], example).toEqual(expect.arrayContaining(used));
    }
  }
});
