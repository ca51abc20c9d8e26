import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import { plural } from "../lib/format";
import { Judged } from "../runs/describe";
import { Command } from "../ui/Form";
import { Ago, Heading, Loaded, More, Scroll } from "../ui/Page";
import { live, stateOf, Status } from "../ui/Status";
import { countsOf, Spent } from "./totals";

export function CampaignsPage() {
  const query = useInfiniteQuery({
    queryKey: ["campaigns"],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam }) =>
      body(api.GET("/api/campaigns", { params: { query: { limit: 25, cursor: pageParam } } })),
    getNextPageParam: (page) => page.next,
    refetchInterval: ({ state }) => (state.data?.pages.some((page) => page.items.some(live)) ? 2000 : 5000),
  });
  return (
    <>
      <Heading title="Campaigns" />
      <Loaded query={{ data: query.data?.pages.flatMap((page) => page.items), error: query.error }}>
        {(campaigns) =>
          campaigns.length === 0 ? (
            <section className="card welcome stack">
              <h2>There is no campaign yet</h2>
              <p>
                A campaign crosses agents, models, setups and prompt modes over one choice of tasks, under one budget.
                It is written as a YAML file, and is followed here.
              </p>
              <Command label="Start one from a shell" text="assay campaign --help" />
            </section>
          ) : (
            <div className="card">
              <Scroll label="Campaigns">
                <table className="runs">
                  <thead>
                    <tr>
                      <th>Campaign</th>
                      <th>Status</th>
                      <th className="wide">Trials</th>
                      <th className="number wide">Spent</th>
                      <th className="number wide">Created</th>
                    </tr>
                  </thead>
                  <tbody>
                    {campaigns.map((campaign) => {
                      const counts = countsOf(campaign);
                      return (
                        <tr key={campaign.id}>
                          <td className="name">
                            <div className="clip">
                              <Link className="title" href={`/campaigns/${campaign.id}`}>
                                {campaign.name}
                              </Link>
                            </div>
                            <div className="muted small clip">
                              {plural(campaign.runs.length, "run")} ·{" "}
                              {[...new Set(campaign.runs.map((run) => run.benchmark))].join(", ")}
                            </div>
                          </td>
                          <td>
                            <Status {...stateOf(campaign.status)} />
                          </td>
                          <td className="wide trials">{counts && <Judged counts={counts} />}</td>
                          <td className="number wide">
                            <Spent campaign={campaign} />
                          </td>
                          <td className="number wide muted">
                            <Ago time={campaign.createdAt} />
                          </td>
                        </tr>
                      );
                    })}
                  </tbody>
                </table>
              </Scroll>
              <More onClick={query.hasNextPage ? () => void query.fetchNextPage() : undefined} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}
