import type { ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { address, api, byId, type Run } from "../api/client";
import { useAction } from "../api/queries";
import { plural } from "../lib/format";
import { Confirm } from "../ui/Confirm";
import { ended, live } from "../ui/Status";
import { Export } from "./Archives";

interface Props {
  kind: "run" | "campaign";
  of: { id: string; status: string };
  counts: Run["counts"];
  resume: () => Promise<unknown>;
  /** More fields for the dialog that resumes it. */
  resumeFields?: ReactNode;
  /** More buttons. */
  children?: ReactNode;
}

/** The buttons that a run and a campaign both have. */
export function Actions({ kind, of, counts, resumeFields, children, ...props }: Props) {
  const { id } = of;
  const resume = useAction(props.resume);
  const stop = useAction(() => api.POST(`/api/${kind}s/{id}/stop`, byId(id)));
  const remove = useAction(
    () => api.DELETE(`/api/${kind}s/{id}`, byId(id)),
    () => navigate(kind === "run" ? "/" : "/campaigns"),
  );
  const left = counts.error + counts.stopped + counts.queued;
  return (
    <>
      {!live(of) && left > 0 && (
        <Confirm label="Resume" title={`Resume this ${kind}?`} action={resume}>
          <p>
            It goes on with {plural(left, "trial")}: those that were stopped, are in error or have not begun. An agent
            that had finished is not run again.
          </p>
          {resumeFields}
        </Confirm>
      )}
      {!ended(of) && (
        <Confirm label="Stop" title={`Stop this ${kind}?`} action={stop} danger>
          <p>Its results and evidence stay, and it can be resumed.</p>
        </Confirm>
      )}
      {children}
      <Link className="button" href={`/compare?runs=${id}${kind === "run" ? "&pick=1" : ""}`}>
        Compare
      </Link>
      <a className="button" href={address("/api/runs/{id}/trials.csv", { id })} download>
        CSV
      </a>
      {ended(of) && (
        <>
          <Export id={id} />
          <Confirm label="Delete" title={`Delete this ${kind}?`} action={remove} danger>
            <p>The results and evidence of its {plural(counts.planned, "trial")} are removed for good.</p>
          </Confirm>
        </>
      )}
    </>
  );
}
