import { Link } from "wouter";
import type { Trial } from "../api/client";
import { asText } from "../lib/format";
import { Block, Empty, Loaded } from "../ui/Page";
import { ended, stateOf, Status } from "../ui/Status";
import { useAgentEvents } from "./events";

export function SelfChecks({ trial }: { trial: Trial }) {
  return (
    <Loaded query={useAgentEvents(trial)}>
      {(events) => {
        const attempts = events.filter((e) => e.type === "selfcheck").map((e) => e.data);
        if (attempts.length === 0)
          return <Empty>The agent {ended(trial) ? "did not run" : "has not yet run"} eval.sh.</Empty>;
        return attempts.map((attempt, i) => {
          const folder = `selfcheck/${asText(attempt.attempt)}/`;
          return (
            <section key={i} className="pad stack tight ruled">
              <div className="row">
                <h2>Attempt {asText(attempt.attempt)}</h2>
                <Status
                  {...stateOf(attempt.passed === true ? "passed" : attempt.passed === false ? "failed" : "error")}
                />
                <span className="grow" />
                {trial.artifacts.map(
                  ({ name }) =>
                    name.startsWith(folder) &&
                    !name.endsWith("/report.log") && (
                      <Link
                        key={name}
                        className="button small"
                        href={`/trials/${trial.id}/details?artifact=${encodeURIComponent(name)}`}
                      >
                        {name.slice(folder.length)}
                      </Link>
                    ),
                )}
              </div>
              <Block>{asText(attempt.report)}</Block>
              {!!attempt.error && <p className="notice warn">{asText(attempt.error)}</p>}
            </section>
          );
        });
      }}
    </Loaded>
  );
}
