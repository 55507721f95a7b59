import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dag, replaceFolder } from "millrace";
import { checksum } from "./_checksum.ts";

const DATA = join(import.meta.dirname, "../data");

export const partitions = dag("partitions", {
  description: "Export a folder for each store and day",
  schedule: "@daily",
  startDate: "2026-03-01",
  endDate: "2026-03-31",
  defaultArgs: { idempotent: true },
});

const scratch = partitions.setup("make_scratch", () => mkdtemp(join(tmpdir(), "partitions-")));

const stores = partitions.task("list_stores", () => ["Lisbon", "São Paulo", "O'Brien & Sons"]);

// Each store goes through the group at its own pace.
const exported = partitions.mapGroup("store", { over: stores, label: ({ item }) => item }, (store) => {
  // Whatever a store is called, its name reaches bash as text. The last line printed is the output.
  const download = store.shell(
    "download",
    { inputs: { scratch } },
    `set -euo pipefail
     file={{ inputs.scratch }}/{{ map_index }}.csv
     for hour in {9..17}; do echo "{{ ds }},$hour,{{ item }}"; done > "$file"
     echo "$file"`,
  );
  const sorted = store.command("sort", { inputs: { file: download } }, [
    ...["sort", "-t,", "-k2,2nr"],
    ...["-o", "{{ inputs.file }}", "{{ inputs.file }}"],
  ]);
  // Readers see the old partition or the new one, and never half of one.
  const publish = store.task("publish", { after: sorted, inputs: { file: download } }, async ({ ds, item, inputs }) => {
    const folder = join(DATA, `day=${ds}`, `store=${encodeURIComponent(item)}`);
    const csv = await readFile(inputs.file, "utf8");
    await replaceFolder(folder, (staged) => writeFile(join(staged, "sales.csv"), csv));
    return { folder, rows: csv.trim().split("\n").length };
  });
  store.use(checksum, "checksum", { inputs: { folder: publish.pick("folder") } }, "{{ inputs.folder }}/sales.csv");
  return publish;
});

partitions.teardown("remove_scratch", { setups: scratch, after: exported, inputs: { scratch } }, async ({ inputs }) => {
  if (inputs.scratch !== undefined) await rm(inputs.scratch, { recursive: true, force: true });
});

partitions.check("complete", { inputs: { rows: exported.pick("rows") } }, ({ inputs }) => ({
  stores: { ok: inputs.rows.length === 3, value: inputs.rows.length },
  "no empty store": inputs.rows.every((rows) => rows > 0),
}));
