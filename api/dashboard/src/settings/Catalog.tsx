import { usePlugins, useProviders } from "../api/queries";
import { Card, Loaded, Scroll } from "../ui/Page";
import { Status } from "../ui/Status";

const KINDS: Record<string, string | undefined> = {
  benchmarks: "Benchmarks",
  agents: "Agents",
  evaluation: "Metrics",
  lsp: "Language servers",
};

export function Plugins() {
  return (
    <Loaded query={usePlugins()}>
      {(plugins) => (
        <>
          <p className="muted">
            Drop a plugin into the folder plugins/KIND/ID of Assay’s home, and restart the server. A broken one stops
            nothing else.
          </p>
          {[...new Set(plugins.map((p) => p.kind))].map((kind) => (
            <Card key={kind} title={KINDS[kind] ?? kind}>
              <ul className="plain">
                {plugins
                  .filter((p) => p.kind === kind)
                  .map((p) => (
                    <li key={p.id} className="entry ruled">
                      <div className="row tight">
                        <Status look={p.error ? "no" : "yes"} label={p.error ? "broken" : "loaded"} bare />
                        <strong className="clip">{p.id}</strong>
                        {!p.shipped && <span className="tag">drop-in</span>}
                        {p.untried && <span className="tag warn">untried</span>}
                      </div>
                      <div>
                        <p>{p.description}</p>
                        {p.setups && <p className="small muted">Setups: {p.setups.join(", ")}</p>}
                        {p.missing && <p className="small warn">{p.missing}</p>}
                        {p.error && <pre className="bad">{p.error}</pre>}
                      </div>
                      <code className="muted wide" title={p.digest}>
                        {p.version && `v${p.version}`}
                      </code>
                    </li>
                  ))}
              </ul>
            </Card>
          ))}
        </>
      )}
    </Loaded>
  );
}

export function Providers() {
  return (
    <Loaded query={useProviders()}>
      {(providers) => (
        <>
          <p className="muted">
            Keys are read from the server’s .env when it starts, and never reach the browser. config.yaml adds
            providers.
          </p>
          <Scroll label="Providers" className="card">
            <table>
              <thead>
                <tr>
                  <th>Provider</th>
                  <th>Key</th>
                  <th className="wide">Address</th>
                  <th className="wide">Formats</th>
                </tr>
              </thead>
              <tbody>
                {providers.map((p) => (
                  <tr key={p.id}>
                    <th scope="row">{p.id}</th>
                    <td>
                      {p.missing ? (
                        <>
                          <Status look="unknown" label="missing" /> <span className="muted">Set {p.missing}.</span>
                        </>
                      ) : (
                        <Status look="yes" label="present, or not needed" />
                      )}
                    </td>
                    <td className="mono wide">{p.baseUrl}</td>
                    <td className="wide">{p.wires.join(", ")}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Scroll>
        </>
      )}
    </Loaded>
  );
}
