import type { Query } from "@tanstack/react-query";
import { signal } from "../parts/signal.ts";
import { queryClient, recheckSession, SESSION_KEY } from "./query-client.ts";
import type { ChangeNotice } from "./types.ts";

const RECONNECT_MS = 1000;

/** How a query stays up to date. */
export interface Freshness<Data> {
  /** Whether a notice concerns it. */
  changed?(notice: ChangeNotice, data: Data): boolean;
  /** A cheaper way to catch up than fetching all again. Undefined when there is none for these notices. */
  patch?(data: Data, notices: ChangeNotice[]): Promise<Data | undefined>;
  /** The rest after each refresh, so that a busy scheduler is not kept busier by its audience. */
  restMs?: number;
}

export const connected = signal(true);

const backlogs = new Map<Query, ChangeNotice[]>();

async function refresh(query: Query, notices: ChangeNotice[]): Promise<void> {
  const { changed, patch, restMs = 0 }: Freshness<unknown> = query.meta ?? {};
  const { queryKey, state } = query;
  const everything = state.data === undefined || notices.some((notice) => notice.everything);
  if (!notices.some((notice) => notice.everything || (everything ? changed : changed?.(notice, state.data)))) return;
  const patched = everything ? undefined : await patch?.(state.data, notices).catch(() => undefined);
  if (patched !== undefined && query.state === state) queryClient.setQueryData(queryKey, patched);
  else await queryClient.invalidateQueries({ queryKey, exact: true });
  if (restMs > 0) await new Promise((resolve) => setTimeout(resolve, restMs));
}

/** One request at a time for each query: none is cancelled, and no notice that arrives meanwhile is lost. */
async function drain(query: Query, backlog: ChangeNotice[]): Promise<void> {
  backlogs.set(query, backlog);
  while (backlog.length > 0 && query.isActive()) {
    if (query.state.fetchStatus === "fetching") await query.promise?.catch(() => {});
    await refresh(query, backlog.splice(0));
  }
  backlogs.delete(query);
}

function hear(notice: ChangeNotice): void {
  for (const query of queryClient.getQueryCache().findAll({ type: "active" })) {
    if (query.queryKey[0] === SESSION_KEY[0]) continue;
    const backlog = backlogs.get(query);
    if (backlog) backlog.push(notice);
    else void drain(query, [notice]);
  }
}

export function refreshEverything(): void {
  hear({ everything: true, runKeys: [], dagIds: [], topics: [] });
}

/** Follows the server's changes until the returned function is called. */
export function followChanges(): () => void {
  let source: EventSource | undefined;
  let timer: number | undefined;
  const close = (): void => {
    source?.close();
    clearTimeout(timer);
  };
  const open = (): void => {
    close();
    // A browser allows six connections to a server, so hidden tabs give theirs up.
    if (document.hidden) return;
    source = new EventSource("ui/events");
    source.onmessage = ({ data }) => {
      connected.set(true);
      hear(JSON.parse(data));
    };
    // EventSource gives up for good on a proxy's 502 or an ended session, so it is not left to retry by itself.
    source.onerror = () => {
      close();
      connected.set(false);
      recheckSession();
      timer = window.setTimeout(open, RECONNECT_MS);
    };
  };
  connected.set(true);
  open();
  document.addEventListener("visibilitychange", open);
  return () => {
    close();
    document.removeEventListener("visibilitychange", open);
  };
}
