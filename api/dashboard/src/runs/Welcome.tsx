import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { api, body } from "../api/client";
import { useAction } from "../api/queries";
import { Command } from "../ui/Form";
import { Failure } from "../ui/Page";
import { assayLine } from "../lib/shell";

const FIRST = { benchmark: "pyrefactor-live", agent: "oracle" };

export function Welcome() {
  const start = useAction(
    () => body(api.POST("/api/runs", { body: FIRST })),
    (run) => navigate(`/runs/${run.id}`),
  );
  return (
    <section className="card welcome stack">
      <h2>Start with a run that needs no key</h2>
      <p>
        Assay gives an agent a refactoring task in a real repository, and then asks two questions: was the refactoring{" "}
        <strong>performed</strong>, and was behaviour <strong>preserved</strong>? If both hold, the trial is{" "}
        <strong>verified</strong>.
      </p>
      <p className="muted">
        This run applies the reference solutions to two small Python projects, and judges them as it would an agent’s
        work. The first time, it downloads the projects and a Python to test them with.
      </p>
      <div className="row">
        <button className="primary" disabled={start.isPending} onClick={() => start.mutate()}>
          Run the reference solutions
        </button>
        <Link className="button" href="/new">
          Set up another run
        </Link>
      </div>
      <Failure error={start.error} />
      <Command label="The same, from a shell" text={assayLine(FIRST)} />
    </section>
  );
}
