import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byId } from "../api/client";
import { plural } from "../lib/format";
import { Actions } from "../runs/Actions";
import { RunTable } from "../runs/RunTable";
import { Field } from "../ui/Form";
import { Ago, Heading, Loaded } from "../ui/Page";
import { live, stateOf, Status } from "../ui/Status";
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
                  {plural(campaign.runs.length, "run")} · <Spent campaign={campaign} /> ·{" "}
                  <Ago time={campaign.createdAt} />
                </span>
              </>
            }
          >
            <CampaignActions campaign={campaign} />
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

function CampaignActions({ campaign }: { campaign: Campaign }) {
  const { id, budgetTokens, budgetUsd } = campaign;
  const [budget, setBudget] = useState<{ tokens?: number; usd?: number }>({});
  const counts = countsOf(campaign);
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
    counts && (
      <Actions
        kind="campaign"
        of={campaign}
        counts={counts}
        resume={() => api.POST("/api/campaigns/{id}/resume", { ...byId(id), body: budget })}
        resumeFields={
          <>
            {raise("tokens", "Budget in tokens", budgetTokens)}
            {raise("usd", "Budget in dollars", budgetUsd)}
          </>
        }
      />
    )
  );
}
