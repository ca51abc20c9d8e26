import { QueryClient, queryOptions, skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { ended, live } from "../ui/Status";
import { api, body, byId, transient } from "./client";

export const cache = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, so being offline is no reason to wait.
    queries: { networkMode: "always", retry: (failures, error) => failures < 1 && transient(error), retryDelay: 500 },
    mutations: { networkMode: "always" },
  },
});

/** Changes something on the server, and then reads everything on the page again. */
export function useAction<T, In = void>(act: (input: In) => Promise<T>, then?: (result: T) => void) {
  return useMutation({
    mutationFn: act,
    onSuccess: (result) => then?.(result),
    // A moment later, when `then` may have left the page of something that is gone.
    onSettled: () =>
      void setTimeout(() => void cache.invalidateQueries({ predicate: (query) => query.queryKey[0] !== "artifact" })),
  });
}

export const runQuery = (id: string | undefined) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: id ? () => body(api.GET("/api/runs/{id}", byId(id))) : skipToken,
    // Events say when a live run changes. This is for one that is resumed elsewhere.
    refetchInterval: ({ state }) => (state.data ? (live(state.data) ? 5000 : 15_000) : transient(state.error) && 5000),
  });

export const trialQuery = (id: string) =>
  queryOptions({
    queryKey: ["trial", id],
    queryFn: id ? () => body(api.GET("/api/trials/{id}", byId(id))) : skipToken,
    refetchInterval: ({ state }) => (state.data ? !ended(state.data) : transient(state.error)) && 2000,
  });

export const usePlugins = () =>
  useQuery({
    queryKey: ["plugins"],
    staleTime: 60_000,
    queryFn: async () => (await body(api.GET("/api/plugins"))).items,
  });

export const useProviders = () =>
  useQuery({
    queryKey: ["providers"],
    staleTime: 60_000,
    queryFn: async () => (await body(api.GET("/api/providers"))).items,
  });

export const useSetups = () =>
  useQuery({
    queryKey: ["setups"],
    staleTime: 60_000,
    queryFn: async () => (await body(api.GET("/api/setups"))).items,
  });

export const useSettings = () => useQuery({ queryKey: ["settings"], queryFn: () => body(api.GET("/api/settings")) });

/** The server may first have to download a benchmark's data. */
export const useTasks = (benchmark: string) =>
  useQuery({
    queryKey: ["tasks", benchmark],
    staleTime: 60_000,
    retry: false,
    refetchOnWindowFocus: false,
    queryFn: benchmark
      ? async () => (await body(api.GET("/api/benchmarks/{id}/tasks", byId(benchmark)))).items
      : skipToken,
  });

export const useProfiles = (downloading = false) =>
  useQuery({
    queryKey: ["profiles"],
    queryFn: async () => (await body(api.GET("/api/retrieval/profiles"))).items,
    refetchInterval: ({ state }) =>
      (downloading || !!state.data?.some((profile) => profile.state === "provisioning")) && 2000,
  });
