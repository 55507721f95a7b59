import { expect, test } from "vitest";
import type { EngineOptions } from "../../src/model/engine.ts";
import type { InstanceRecord } from "../../src/model/runs.ts";
import type { Store } from "../../src/model/store.ts";
import { type SimulationOptions, simulateSeed } from "./simulation.ts";

test.each([0, 250, 500, 750])("250 seeds after %i break no promise", async (offset) => {
  for (let seed = offset + 1; seed <= offset + 250; seed++) await expect(simulateSeed(seed)).resolves.toBeUndefined();
});

test("a seed replays exactly", async () => {
  const [first, second]: [string[], string[]] = [[], []];
  for (const lines of [first, second]) await simulateSeed(7, { trace: (line) => lines.push(line) });
  expect(first.length).toBeGreaterThan(30);
  expect(second).toEqual(first);
});

type Plant = NonNullable<SimulationOptions["plant"]>;
const inStore =
  (change: (store: Store) => Partial<Store>): Plant =>
  ({ store }) => ({ store: { ...store, ...change(store) } });
const misread = (change: (instance: InstanceRecord) => Partial<InstanceRecord>) =>
  inStore(({ instances }) => ({
    instances: {
      ...instances,
      list: async (...args) => (await instances.list(...args)).map((each) => ({ ...each, ...change(each) })),
    },
  }));

const PLANTS: [checker: string, fault: string, Plant][] = [
  [
    "rule",
    "every task is taken for `always`",
    inStore(({ catalog }) => ({
      catalog: {
        ...catalog,
        async version(id) {
          const version = (await catalog.version(id))!;
          return {
            ...version,
            spec: {
              ...version.spec,
              tasks: version.spec.tasks.map((task) => ({ ...task, triggerRule: "always" as const })),
            },
          };
        },
      },
    })),
  ],
  [
    "try numbers",
    "a try's number is taken back",
    ({ executor }: EngineOptions) => ({
      executor(name) {
        const real = executor(name);
        return {
          ...real,
          connect: (events) =>
            real.connect({
              ...events,
              finished: ({ token }) => events.finished({ token, outcome: { kind: "stopped", started: false } }),
            }),
        };
      },
    }),
  ],
  [
    "one try",
    "a remote try is taken for lost at a restart",
    ({ executor }) => ({
      executor(name) {
        const real = executor(name);
        let lose = (_token: string) => {};
        return {
          ...real,
          connect(events) {
            lose = (token) => events.finished({ token, outcome: { kind: "lost", reason: "assumed" } });
            real.connect(events);
          },
          adopt: (token) => lose(token),
          acknowledge() {},
        };
      },
    }),
  ],
  ["limits", "parallelism is ignored", () => ({ parallelism: 100 })],
  [
    "final states",
    "a skip is forgotten at a restart",
    misread(({ state }) => (state === "skipped" ? { state: "scheduled", tryNumber: 9 } : {})),
  ],
  [
    "commands",
    "replies are not stored",
    inStore((store) => ({
      commit: (changes) =>
        store.commit({ ...changes, replies: changes.replies.filter(({ id }) => id !== "command 0") }),
    })),
  ],
  [
    "intervals",
    "the schedule believes that each interval has a run",
    inStore(({ runs }) => ({ runs: { ...runs, count: async (filter) => (filter.from ? 1 : runs.count(filter)) } })),
  ],
  [
    "catch-up",
    "any earlier run counts as covered",
    inStore(({ instances, runs }) => ({
      instances: {
        ...instances,
        lastSuccess: async (dagId, _, before) => (await runs.list({ dagId, side: false, to: before - 1 })).at(-1),
      },
    })),
  ],
  [
    "callbacks",
    "the outbox is never read",
    inStore(({ callbacks }) => ({ callbacks: { ...callbacks, pending: async () => [] } })),
  ],
  [
    "memory",
    "a change is not written",
    inStore((store) => ({
      commit: (changes) =>
        store.commit({ ...changes, instances: changes.instances.filter(({ state }) => state !== "scheduled") }),
    })),
  ],
  [
    "progress",
    "queued runs are never read",
    inStore(({ runs }) => ({
      runs: { ...runs, list: async (filter, page) => (filter.states?.[0] === "queued" ? [] : runs.list(filter, page)) },
    })),
  ],
  ["assets", "events are never read", inStore(({ assets }) => ({ assets: { ...assets, events: async () => [] } }))],
];

test.each(PLANTS)("the checker of %s notices when %s", async (checker, _, plant) => {
  const noticed = new Set<string>();
  for (let seed = 1; seed <= 200 && !noticed.has(checker); seed++) {
    await simulateSeed(seed, { plant }).catch((error) => noticed.add(error.checker));
  }
  expect(noticed).toContain(checker);
});
