import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { address, api, body, byId } from "../api/client";
import { useAction } from "../api/queries";
import { plural } from "../lib/format";
import { Export } from "../runs/Archives";
import { RunTable } from "../runs/RunTable";
import { Confirm } from "../ui/Confirm";
import { Field } from "../ui/Form";
import { Ago, Heading, Loaded } from "../ui/Page";
import { ended, live, stateOf, Status } from "../ui/Status";
import { type Campaign, countsOf, Spent } from "./totals";

export function CampaignPage({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ["campaign", id],
    queryFn: () => body(api.GET("/api/campaigns/{id}", byId(id))),
    refetchInterval: ({ state }) => !!state.data && (live(state.data) ? 1500 : 15_000),
  });
  return (
    <Loaded query={query}>
      {(campaign) => (
        <>
          <Heading
            title={campaign.name}
            crumbs={[["Campaigns", "/campaigns"]]}
            about={
              <>
                <Status {...stateOf(campaign.status)} />
                <span>
                  {plural(campaign.runs.length, "run")} · <Spent campaign={campaign} /> · <Ago time={campaign.createdAt} />
                </span>
              </>
            }
          >
            <Actions campaign={campaign} />
          </Heading>
          {[...new Set(campaign.runs.map((run) => run.message))].map(
            (message) =>
              message && (
                <p key={message} className="notice">
                  {message}
                </p>
              ),
          )}
          <div className="card">
            <RunTable runs={campaign.runs} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Actions({ campaign }: { campaign: Campaign }) {
  const { id, runs, budgetTokens, budgetUsd } = campaign;
  const [budget, setBudget] = useState<{ tokens?: number; usd?: number }>({});
  const stop = useAction(() => api.POST("/api/campaigns/{id}/stop", byId(id)));
  const resume = useAction(() => api.POST("/api/campaigns/{id}/resume", { ...byId(id), body: budget }));
  const remove = useAction(
    () => api.DELETE("/api/campaigns/{id}", byId(id)),
    () => navigate("/campaigns"),
  );
  const counts = countsOf(campaign);
  const left = counts ? counts.error + counts.stopped + counts.queued : 0;
  const raise = (name: "tokens" | "usd", label: string, now: number | null) =>
    now !== null && (
      <Field label={label} hint="What is spent counts against it.">
        {(control) => (
          <input
            {...control}
            type="number"
            step="any"
            placeholder={String(now)}
            defaultValue={budget[name]}
            onChange={(e) => setBudget({ ...budget, [name]: e.target.value ? e.target.valueAsNumber : undefined })}
          />
        )}
      </Field>
    );
  return (
    <>
      {!live(campaign) && left > 0 && (
        <Confirm label="Resume" title="Resume this campaign?" action={resume}>
          <p>It goes on with {plural(left, "trial")}.</p>
          {raise("tokens", "Budget in tokens", budgetTokens)}
          {raise("usd", "Budget in dollars", budgetUsd)}
        </Confirm>
      )}
      {!ended(campaign) && (
        <Confirm label="Stop" title="Stop this campaign?" action={stop} danger>
          <p>All its runs stop. Their results and evidence stay, and it can be resumed.</p>
        </Confirm>
      )}
      <Link className="button" href={`/compare?runs=${id}`}>
        Compare
      </Link>
      <a className="button" href={address("/api/runs/{id}/trials.csv", { id })} download>
        CSV
      </a>
      {ended(campaign) && (
        <>
          <Export id={id} />
          <Confirm label="Delete" title="Delete this campaign?" action={remove} danger>
            <p>The results and evidence of its {plural(runs.length, "run")} are removed for good.</p>
          </Confirm>
        </>
      )}
    </>
  );
}
