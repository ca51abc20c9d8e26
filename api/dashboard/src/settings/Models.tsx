import { address } from "../api/client";
import { useProfiles } from "../api/queries";
import { Card, Loaded } from "../ui/Page";
import { type State, Status } from "../ui/Status";
import { useProvision } from "./provision";

const LOOKS: Record<string, State["look"] | undefined> = { ready: "yes", provisioning: "running", failed: "no" };

export function Models() {
  const provision = useProvision(address("/api/retrieval/provision"), () => "The models are ready.");
  return (
    <Card title="Retrieval models" tools={<span className="muted small">for the s2 setups</span>}>
      <Loaded query={useProfiles(provision.busy)}>
        {(profiles) => (
          <ul className="plain">
            {profiles.map((p) => (
              <li key={p.id} className="entry ruled">
                <div className="row tight">
                  <Status look={LOOKS[p.state] ?? "unknown"} label={p.state} bare />
                  <strong>{p.id}</strong>
                  {p.default && <span className="tag">default</span>}
                </div>
                <p>{p.detail || p.state}</p>
                {p.state !== "ready" && (
                  <button
                    className="small"
                    aria-label={`Download ${p.id}`}
                    disabled={provision.busy}
                    onClick={() => provision.start({ profile: p.id })}
                  >
                    Download
                  </button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <div className="pad stack">{provision.progress}</div>
    </Card>
  );
}
