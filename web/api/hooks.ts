import {
  keepPreviousData,
  skipToken,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { mayAct } from "../../src/model/accounts.ts";
import { type Freshness, refreshEverything } from "./live.ts";
import { queryClient, SESSION_KEY } from "./query-client.ts";
import { type Input, type Reply, type Route, request } from "./request.ts";
import type { ChangeNotice, ChangeTopic, Role, Session } from "./types.ts";

interface Options<Data> extends Freshness<Data> {
  /** Goes on showing the last reply while that for a new input is on its way. */
  keep?: boolean;
  /** For what changes with time alone. */
  pollMs?: number;
}

/** Reads a route, and keeps it up to date. With a null input it waits. */
export function useApi<R extends Route>(
  route: R,
  input: Input<R> | null,
  { keep, pollMs, ...freshness }: Options<Reply<R>> = {},
): UseQueryResult<Reply<R>> {
  return useQuery({
    queryKey: [route, input],
    queryFn: input === null ? skipToken : () => request(route, input),
    placeholderData: keep ? keepPreviousData : undefined,
    refetchInterval: pollMs,
    meta: freshness,
  });
}

export const onTopic =
  (...topics: ChangeTopic[]) =>
  (notice: ChangeNotice): boolean =>
    notice.topics.some((topic) => topics.includes(topic));

export const onAnything = (): boolean => true;

/** A change that the user asks for. Its effect shows even while the event stream is down. */
export function useAction<Argument = void>(
  act: (argument: Argument) => Promise<unknown>,
): UseMutationResult<unknown, Error, Argument> {
  return useMutation({ mutationFn: act, onSettled: refreshEverything });
}

export function useSession(): UseQueryResult<Session> {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () => request("GET /ui/session", {}),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

/** Drops all that the last user could see. */
export function switchSession(session: Session): void {
  queryClient.setQueryData(SESSION_KEY, session);
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
}

export function useMay(needed: Role): boolean {
  const user = useSession().data?.user;
  return user != null && mayAct(user.role, needed);
}
