import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./request.ts";

export const SESSION_KEY = ["GET /ui/session", {}];

export function recheckSession(): void {
  void queryClient.invalidateQueries({ queryKey: SESSION_KEY }, { cancelRefetch: false });
}

function onError(error: Error): void {
  if (error instanceof ApiError && error.status === 401) recheckSession();
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // The event stream says when to fetch again. The server may be on this machine, so being offline means nothing.
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: "always", gcTime: 60_000 },
    mutations: { networkMode: "always" },
  },
});
