import type { ReactNode } from "react";
import type { DagStructure } from "../api/types.ts";
import { Notice } from "../parts/feedback.tsx";
import { count } from "../parts/format.ts";
import { PlaceLink } from "./problems.tsx";

/** What `millrace check` says of a DAG. */
export function Findings({ findings }: Pick<DagStructure, "findings">): ReactNode {
  if (findings.length === 0) return null;
  return (
    <Notice tone={findings.some(({ severity }) => severity === "error") ? "danger" : "warning"}>
      <details className="findings" open={findings.length === 1}>
        <summary>
          <strong>{count(findings.length, "finding")}</strong> from <code>millrace check</code>
        </summary>
        <ul>
          {findings.map(({ code, message, fix, place }) => (
            <li key={code + message}>
              <p>{message}</p>
              <p className="muted">{fix}</p>
              <div className="tools">
                {place && <PlaceLink place={place} />}
                <span className="tag">{code}</span>
              </div>
            </li>
          ))}
        </ul>
      </details>
    </Notice>
  );
}
