import type { ReactNode } from "react";
import { number } from "./format.ts";
import { useTitle } from "./router.tsx";

export function Page(props: { title: string; about?: string; tools?: ReactNode; children: ReactNode }): ReactNode {
  useTitle(props.title);
  return (
    <div className="page">
      <div className="page-head">
        <div>
          <h1>{props.title}</h1>
          {props.about && <p className="muted">{props.about}</p>}
        </div>
        <div className="tools">{props.tools}</div>
      </div>
      {props.children}
    </div>
  );
}

export function Section({ title, children }: { title: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** A bar of parts, each coloured as a state. */
export function Meter({ total, parts }: { total: number; parts: Record<string, number> }): ReactNode {
  return (
    <span className="meter">
      {Object.entries(parts).map(([state, amount]) => (
        <i key={state} data-state={state} style={{ width: `${(100 * amount) / Math.max(total, 1)}%` }} />
      ))}
    </span>
  );
}

/** How full something is. A limit of -1 is none. */
export function Load({ used, of }: { used: number; of: number }): ReactNode {
  if (of < 0) return `${number(used)}, no limit`;
  return (
    <div className="load">
      {number(used)} of {number(of)}
      <Meter total={of} parts={{ running: used }} />
    </div>
  );
}
