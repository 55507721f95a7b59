import type { Finding } from "../../model/findings.ts";
import { command } from "../command.ts";
import { showFinding } from "../findings.ts";
import { flag, output } from "../options.ts";
import { printRows, type Row } from "../rows.ts";
import { note, print } from "../terminal.ts";
import { counted, placeText } from "../wording.ts";

function findingRow(dagsFolder: string, { severity, code, place, dagId, taskIds, message, fix }: Finding): Row {
  return {
    severity,
    code,
    file: place && placeText(dagsFolder, { file: place.file, line: null, column: null }),
    line: place?.line ?? null,
    column: place?.column ?? null,
    dag_id: dagId,
    task_ids: taskIds,
    message,
    fix,
  };
}

export const commands = [
  command(
    "check",
    {
      summary: "Load every DAG, and report what would not work as written",
      details: "It changes no stored state, and exits with 1 if it finds an error.",
      examples: ["check", "check --strict -o json"],
      options: { output, strict: flag("--strict", "Exit with 1 for a warning too") },
    },
    async ({ output, strict }, { settings }) => {
      const { checkFolder } = await import("../../app/check-folder.ts");
      const { files, findings } = await checkFolder(settings);
      if (output === "table") for (const finding of findings) showFinding(settings.dags, finding, print);
      else
        await printRows(
          output,
          findings.map((finding) => findingRow(settings.dags, finding)),
        );

      const dags = files.reduce((sum, { description }) => sum + description.dags.length, 0);
      const errors = findings.filter(({ severity }) => severity === "error").length;
      const tally =
        findings.length === 0
          ? "no findings"
          : `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`;
      note(`Checked ${counted(dags, "DAG")} in ${counted(files.length, "file")}: ${tally}.`);
      const code = findings.find((finding) => finding.code !== "load-error")?.code;
      if (code !== undefined) {
        note(["dim", `To silence one, give its task or DAG ignoreFindings: ["${code}"] (ignore_findings in YAML).`]);
      }
      return (strict ? findings.length : errors) > 0 ? 1 : 0;
    },
  ),
];
