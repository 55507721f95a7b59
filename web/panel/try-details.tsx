import type { ReactNode } from "react";
import type { TryRecord } from "../api/types.ts";
import { PlaceLink } from "../dag/problems.tsx";
import { elapsed } from "../parts/format.ts";
import { Section } from "../parts/page.tsx";
import { State, Tile } from "../parts/state.tsx";
import { Facts } from "../parts/table.tsx";
import { Duration, Time } from "../parts/time.tsx";

export function TryDetails({ of, dueAt }: { of: TryRecord; dueAt: number | null }): ReactNode {
  const { error, checks = [], rendered = {}, window, worker, choice, retryReason, warning } = of.report ?? {};
  return (
    <>
      {error && (
        <Section title="Error">
          <pre className="block">{error.stack ?? `${error.name}: ${error.message}`}</pre>
          {error.place && <PlaceLink place={error.place} />}
        </Section>
      )}
      {checks.length > 0 && (
        <Section title="Checks">
          <ul className="rows">
            {checks.map(({ name, ok, value }) => (
              <li key={name}>
                <Tile state={ok ? "success" : "failed"} named />
                <span>{name}</span>
                {value !== null && <code className="end">{String(value)}</code>}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Section title={`Try ${of.tryNumber}`}>
        <Facts
          of={{
            State: <State state={of.state} />,
            Reason: of.reason,
            Warning: warning,
            "Retry policy said": retryReason,
            Chose: Array.isArray(choice)
              ? choice.join(", ") || "no task"
              : choice === undefined
                ? null
                : choice
                  ? "to go on"
                  : "to stop",
            Queued: of.queuedAt !== null && <Time at={of.queuedAt} />,
            Started: of.startDate !== null && <Time at={of.startDate} />,
            Ended: of.endDate !== null && <Time at={of.endDate} />,
            Duration: of.startDate !== null && <Duration of={of} />,
            "Goes on at": dueAt !== null && <Time at={dueAt} />,
            Worker: worker,
          }}
        />
      </Section>
      {window && (
        <Section title="Catch-up window">
          <Facts
            of={{
              From: <Time at={window.start} />,
              To: <Time at={window.end} />,
              Length: elapsed(window.end - window.start),
            }}
          />
        </Section>
      )}
      {Object.keys(rendered).length > 0 && (
        <Section title="Rendered fields">
          {Object.entries(rendered).map(([field, text]) => (
            <div key={field}>
              <small className="muted">{field}</small>
              <pre className="block">{text}</pre>
            </div>
          ))}
        </Section>
      )}
    </>
  );
}
