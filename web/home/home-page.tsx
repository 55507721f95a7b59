import "./home.css";
import type { ReactNode } from "react";
import { onAnything, useApi } from "../api/hooks.ts";
import type { SchedulerHealth } from "../api/types.ts";
import { Loaded, Notice } from "../parts/feedback.tsx";
import { useTitle } from "../parts/router.tsx";
import { Attention } from "./attention.tsx";
import { DagList } from "./dag-list.tsx";

export function HomePage(): ReactNode {
  useTitle("DAGs");
  const home = useApi("GET /ui/home", {}, { changed: onAnything, restMs: 500, pollMs: 15_000 });
  return (
    <div className="page">
      <Loaded query={home}>
        {(home) => (
          <>
            <SchedulerTrouble {...home.scheduler} />
            <Attention home={home} />
            <DagList dags={home.dags} />
          </>
        )}
      </Loaded>
    </div>
  );
}

export function SchedulerTrouble({ healthy, trouble }: SchedulerHealth): ReactNode {
  if (trouble !== null) return <Notice tone="danger">The scheduler is in trouble: {trouble}</Notice>;
  if (healthy) return null;
  return (
    <Notice tone="danger">
      <strong>No scheduler is running,</strong> so scheduled runs will not start. Run <code>millrace start</code>.
    </Notice>
  );
}
