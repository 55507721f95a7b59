import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { onTopic, useApi } from "../api/hooks.ts";
import type { SchedulerHealth, WorkerView } from "../api/types.ts";
import { SchedulerTrouble } from "../home/home-page.tsx";
import { Empty, Loaded } from "../parts/feedback.tsx";
import { Load, Page } from "../parts/page.tsx";
import { Table } from "../parts/table.tsx";
import { Ago } from "../parts/time.tsx";

export function WorkersPage(): ReactNode {
  const workers = useApi("GET /ui/workers", {}, { pollMs: 2000 });
  const scheduler = useApi("GET /ui/home", {}, { changed: onTopic("scheduler"), pollMs: 15_000 }).data?.scheduler;
  return (
    <Page title="Workers" about="The processes that take tasks from queues.">
      {scheduler && <Scheduler {...scheduler} />}
      <div className="card">
        <Loaded query={workers}>
          {(workers) =>
            workers.length === 0 ? (
              <Empty icon={Server} title="No workers are connected">
                The local and Kubernetes executors need none. For the BullMQ executor, start one with{" "}
                <code>millrace worker</code>.
              </Empty>
            ) : (
              <Table
                label="Workers"
                rows={workers}
                keyOf={({ name, startedAt }) => `${name} ${startedAt}`}
                columns={[
                  { name: "Worker", cell: (worker) => <Name {...worker} /> },
                  { name: "Queues", cell: ({ queues }) => queues.join(", ") },
                  { name: "Load", cell: ({ running, capacity }) => <Load used={running} of={capacity} /> },
                  { name: "Started", kind: "minor", cell: ({ startedAt }) => <Ago at={startedAt} /> },
                  { name: "Last seen", kind: "minor", cell: ({ seenAt }) => <Ago at={seenAt} /> },
                ]}
              />
            )
          }
        </Loaded>
      </div>
    </Page>
  );
}

function Scheduler(health: SchedulerHealth): ReactNode {
  const { healthy, trouble, leader } = health;
  if (!healthy || trouble !== null || leader === null) return <SchedulerTrouble {...health} />;
  return (
    <p className="muted">
      The scheduler on <code>{leader.host}</code>, process {leader.pid}, took the lead <Ago at={leader.since} />.
    </p>
  );
}

function Name({ name, draining }: WorkerView): ReactNode {
  return (
    <div className="tools">
      <span className="name">{name}</span>
      {draining && (
        <span className="tag" data-tone="warning">
          Draining
        </span>
      )}
    </div>
  );
}
