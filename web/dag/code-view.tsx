import "./code.css";
import { Highlight } from "prism-react-renderer";
import type { ReactNode } from "react";
import { useApi } from "../api/hooks.ts";
import type { DagStructure } from "../api/types.ts";
import { CopyButton } from "../parts/controls.tsx";
import { Loaded } from "../parts/feedback.tsx";
import { setQuery, useAddress } from "../parts/router.tsx";
import { usePlace } from "./place.ts";
import { useRun } from "./queries.ts";

/** A longer file is data that a DAG carries, and is shown as one plain text. */
const MOST_COLOURED = 200_000;
const LANGUAGES: Record<string, string> = { yaml: "yaml", yml: "yaml", json: "json", sql: "sql", py: "python" };
const NO_THEME = { plain: {}, styles: [] };

function reveal(line: HTMLElement | null): void {
  line?.scrollIntoView({ block: "center" });
}

export function CodeView({ dag }: DagStructure): ReactNode {
  const { runId } = usePlace();
  const { query } = useAddress();
  const run = useRun(dag.dagId, runId);
  const version = run.data?.run.version ?? dag.version;
  const code = useApi("GET /ui/dags/{dag_id}/code", run.isLoading ? null : { dag_id: dag.dagId, query: { version } });
  return (
    <Loaded query={code}>
      {({ file: entry, sources }) => {
        const files = Object.keys(sources);
        const file = files.find((name) => name === query.get("file")) ?? entry;
        const text = sources[file] ?? "";
        return (
          <>
            <div className="view-tools">
              <select
                aria-label="File"
                value={file}
                onChange={({ target }) => setQuery({ file: target.value, line: null })}
              >
                {files.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
              <CopyButton text={text} label="Copy the file" />
              <span className="muted">
                Version <code>{version.slice(0, 8)}</code>
                {run.data && ", as this run has it"}
              </span>
              {version !== dag.version && (
                <span className="tag" data-tone="warning">
                  The DAG has changed since
                </span>
              )}
            </div>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
            <section className="code" aria-label={file} tabIndex={0}>
              <Source file={file} text={text} marked={Number(query.get("line"))} />
            </section>
          </>
        );
      }}
    </Loaded>
  );
}

function Source({ file, text, marked }: { file: string; text: string; marked: number }): ReactNode {
  if (text.length > MOST_COLOURED) return <pre className="plain-source">{text}</pre>;
  const language = /\.[cm]?[jt]sx?$/.test(file) ? "typescript" : (LANGUAGES[file.split(".").at(-1) ?? ""] ?? "text");
  return (
    <Highlight code={text.trimEnd()} language={language} theme={NO_THEME}>
      {({ tokens }) => (
        <pre>
          {tokens.map((line, index) => (
            <div key={index} data-line={index + 1} {...(index + 1 === marked && { className: "marked", ref: reveal })}>
              {line.map(({ types, content }, at) => (
                <span key={at} data-token={types.at(-1)}>
                  {content}
                </span>
              ))}
            </div>
          ))}
        </pre>
      )}
    </Highlight>
  );
}
