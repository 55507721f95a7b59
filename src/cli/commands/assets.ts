import type { AssetEventRecord } from "../../model/records.ts";
import { findAsset, listAssets, postAssetEvent } from "../../operations/assets.ts";
import { command } from "../command.ts";
import { noteWhoRunsIt } from "../notices.ts";
import { jsonObject, limit, option, output } from "../options.ts";
import { printRows, type Row, timeField } from "../rows.ts";

function eventRow({ id, asset, at, source, extra }: AssetEventRecord): Row {
  const from = { source_dag_id: source?.dagId ?? null, source_task_id: source?.taskId ?? null };
  return { id, name: asset, timestamp: timeField(at), ...from, source_run_id: source?.runId ?? null, extra };
}

export const commands = [
  command(
    "assets list",
    { summary: "List the assets, with what updates and awaits each", examples: ["assets list"], options: { output } },
    async ({ output }, session) => {
      const context = await session.context();
      const rows = (await listAssets(context)).map(async ({ name, producers, consumers }) => {
        const [last] = await context.store.assets.events({ assets: [name] }, { newestFirst: true, limit: 1 });
        const producing = producers.map(({ dagId, taskId }) => `${dagId}.${taskId}`);
        return { name, producing_tasks: producing, scheduled_dags: consumers, last_event: timeField(last?.at) };
      });
      await printRows(output, await Promise.all(rows), { empty: "No DAG names an asset." });
    },
  ),
  command(
    "assets events [name]",
    {
      summary: "List asset events, newest first",
      examples: ["assets events orders_table"],
      options: { limit, output },
    },
    async ({ name, limit, output }, session) => {
      const context = await session.context();
      const assets = name === undefined ? undefined : [(await findAsset(context, name)).name];
      await printRows(
        output,
        (await context.store.assets.events({ assets }, { newestFirst: true, limit })).map(eventRow),
      );
    },
  ),
  command(
    "assets post <name>",
    {
      summary: "Say that something outside has updated an asset",
      examples: [`assets post orders_table --extra '{"rows": 1200}'`],
      options: { extra: option("--extra <json>", "Facts for the runs that it starts", jsonObject), output },
    },
    async ({ name, extra, output }, session) => {
      const context = await session.context();
      await printRows(output, [eventRow(await postAssetEvent(context, name, extra ?? null))]);
      await noteWhoRunsIt(session, context, ["start", "--until-idle"]);
    },
  ),
];
