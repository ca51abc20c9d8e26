import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { operations } from "../api/schema.gen";
import { live } from "../ui/Status";

type Filter = NonNullable<operations["listRuns"]["parameters"]["query"]>;

/** The runs that match, a page at a time. One stream for each would use up the browser's connections, so it polls. */
export function useRuns(filter: Filter) {
  const query = useInfiniteQuery({
    queryKey: ["runs", filter],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam, signal }) =>
      body(api.GET("/api/runs", { params: { query: { limit: 50, ...filter, cursor: pageParam } }, signal })),
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.pages.some((page) => page.items.some(live)) ? 1000 : 4000),
  });
  return {
    data: query.data?.pages.flatMap((page) => page.items),
    error: query.error,
    stale: query.isPlaceholderData,
    more: query.hasNextPage ? () => void query.fetchNextPage() : undefined,
  };
}
