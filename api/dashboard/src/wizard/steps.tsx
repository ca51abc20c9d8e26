import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body, byId, type Plugin, type Schemas } from "../api/client";
import { useProfiles, useProviders, useSetups } from "../api/queries";
import { plural, retrieves } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { Field } from "../ui/Form";
import { Empty, Loaded } from "../ui/Page";
import { Choices } from "./Choices";
import type { Draft } from "./draft";
import { Input, Tick } from "./Input";
import { TaskBrowser } from "./TaskBrowser";
import { FACET } from "./tasks";

const ofKind = (draft: Draft, kind: string) => draft.plugins.data?.filter((p) => p.kind === kind) ?? [];

export function BenchmarkStep({ draft }: { draft: Draft }) {
  const { query } = draft;
  const filters = [...query.params.keys()].filter((name) => name.startsWith(FACET));
  return (
    <Choices
      legend="Which benchmark?"
      value={query.get("benchmark")}
      choices={ofKind(draft, "benchmarks").map((p) => ({
        id: p.id,
        about: p.description,
        blocked: p.error,
        tags: [!p.shipped && "drop-in", p.needsData && "not downloaded yet"],
      }))}
      onChange={(benchmark) =>
        query.set({ benchmark, ...Object.fromEntries(["task", "q", "stages", ...filters].map((name) => [name, ""])) })
      }
    />
  );
}

export function TasksStep({ draft }: { draft: Draft }) {
  if (draft.tasks.isLoading)
    return <Empty>Listing the tasks. The first time, the server may have to download the benchmark’s data.</Empty>;
  return (
    <Loaded query={draft.tasks}>
      {(tasks) => (
        <>
          <p role="status">
            <strong>{plural(draft.keys.length, "task")} will run</strong>
            <span className="muted">
              {draft.query.params.has("task")
                ? ": the ticked ones."
                : ": all available ones that the filters leave. Tick some to run only those."}
            </span>
          </p>
          <TaskBrowser tasks={tasks} ticks />
        </>
      )}
    </Loaded>
  );
}

export function AgentStep({ draft }: { draft: Draft }) {
  const { query, agent } = draft;
  const agents = ofKind(draft, "agents").sort(
    (a, b) => Number(a.model !== "required") - Number(b.model !== "required"),
  );
  return (
    <>
      <Choices
        legend="Which agent?"
        value={query.get("agent")}
        choices={agents.map((p) => ({
          id: p.id,
          about: p.description,
          blocked: p.error ?? p.missing,
          tags: [!p.error && p.model !== "required" && "needs no key", p.untried && "untried", !p.shipped && "drop-in"],
        }))}
        onChange={(agent) => query.set({ agent })}
      />
      {agent?.takesCommand && (
        <Field label="Command" hint="It runs with sh -c in the workspace. $ASSAY_PROMPT_FILE names the prompt.">
          {(control) => (
            <textarea
              {...control}
              rows={4}
              spellCheck={false}
              value={query.get("command")}
              onChange={(e) => query.set({ command: e.target.value })}
            />
          )}
        </Field>
      )}
      {agent && agent.model !== "none" && <ModelFields draft={draft} agent={agent} />}
    </>
  );
}

function unusable(provider: Schemas["Provider"], agent: Plugin) {
  if (provider.missing) return `Needs ${provider.missing} in the server’s .env.`;
  // The gateway translates every format to chat, and to no other.
  const speaks =
    provider.wires.length === 0 || provider.wires.some((wire) => wire === "chat" || agent.wires?.includes(wire));
  return !speaks && `It speaks ${provider.wires.join(", ")}, which ${agent.id} does not.`;
}

function ModelFields({ draft: { query }, agent }: { draft: Draft; agent: Plugin }) {
  const provider = query.get("provider");
  const models = useQuery({
    queryKey: ["models", provider],
    enabled: !!provider,
    retry: false,
    staleTime: 600_000,
    queryFn: () => body(api.GET("/api/providers/{id}/models", byId(provider))),
  });
  return (
    <Loaded query={useProviders()}>
      {(providers) => (
        <>
          <Choices
            legend="Which provider?"
            value={provider}
            choices={[
              ...(agent.model === "required" ? [] : [{ id: "", label: "none", about: "No model is called." }]),
              ...providers.map((p) => ({ id: p.id, about: p.baseUrl, blocked: unusable(p, agent) })),
            ]}
            onChange={(provider) => query.set({ provider })}
          />
          {provider && (
            <div className="short-form">
              <Input
                name="model"
                label="Model"
                list="models"
                autoComplete="off"
                spellCheck={false}
                hint={models.error ? `No suggestions: ${models.error.message}` : `Any id that ${provider} serves.`}
              />
              <datalist id="models">
                {models.data?.items.map(({ id }) => (
                  <option key={id} value={id} />
                ))}
              </datalist>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

export function SetupStep({ draft: { query, agent, request } }: { draft: Draft }) {
  return (
    <Loaded query={useSetups()}>
      {(setups) => (
        <>
          <Choices
            legend="What does the agent get besides the task?"
            value={request.setup ?? ""}
            choices={setups.map((s) => ({
              id: s.id,
              about: s.description,
              blocked:
                !agent?.setups?.includes(s.id) &&
                `The agent ${request.agent} cannot be given this. It can run ${agent?.setups?.join(", ") ?? ""}.`,
            }))}
            onChange={(setup) => query.set({ setup })}
          />
          {retrieves(request.setup) && <RetrievalFields />}
        </>
      )}
    </Loaded>
  );
}

function RetrievalFields() {
  const query = useQueryString();
  return (
    <Loaded query={useProfiles()}>
      {(profiles) => (
        <>
          <Choices
            legend="Which retrieval models?"
            value={query.get("retrieval.profile") || (profiles.find((p) => p.default)?.id ?? "")}
            choices={profiles.map((p) => ({ id: p.id, about: p.detail, tags: [p.default && "default", p.state] }))}
            onChange={(profile) => query.set({ "retrieval.profile": profile })}
          />
          <p className="muted">
            A run is refused until its models are ready. <Link href="/settings/services">Services</Link> downloads them,
            and so does the review.
          </p>
          <Tick name="retrieval.navigation" label="Also give the agent tools for definitions and references" />
        </>
      )}
    </Loaded>
  );
}
