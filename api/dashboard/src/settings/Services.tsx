import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { capital, count, plural } from "../lib/format";
import { Ago, Card, Empty, Loaded, Scroll } from "../ui/Page";
import { Status } from "../ui/Status";
import { Models } from "./Models";

export function Services() {
  const services = useQuery({
    queryKey: ["services"],
    refetchInterval: 5000,
    queryFn: () => body(api.GET("/api/services")),
  });
  return (
    <Loaded query={services}>
      {({ items, workers, concurrency, version }) => (
        <>
          <Card title="Services" tools={<span className="muted small">Assay {version}</span>}>
            <ul className="plain">
              {items.map(({ name, status, detail }) => (
                <li key={name} className="entry ruled">
                  <div className="row tight">
                    <Status
                      look={status === "ok" ? "yes" : status === "problem" ? "no" : "waiting"}
                      label={status}
                      bare
                    />
                    <strong>{capital(name)}</strong>
                  </div>
                  <p className={status === "problem" ? "bad" : undefined}>{detail}</p>
                </li>
              ))}
            </ul>
          </Card>
          <Models />
          <Card
            title="Workers"
            tools={<span className="muted small">at most {plural(concurrency, "trial")} at a time</span>}
          >
            {workers.length === 0 ? (
              <Empty>No worker is running, so runs wait.</Empty>
            ) : (
              <Scroll label="Workers">
                <table>
                  <thead>
                    <tr>
                      <th>Process</th>
                      <th>Roles</th>
                      <th className="wide">Sandbox</th>
                      <th className="wide">Version</th>
                      <th className="number">Trials</th>
                      <th className="number wide">Seen</th>
                    </tr>
                  </thead>
                  <tbody>
                    {workers.map(({ id, about, draining, trials, seenAt }) => (
                      <tr key={id}>
                        <th scope="row">
                          {about.host} <span className="muted">{about.pid}</span>{" "}
                          {draining && <span className="tag warn">draining</span>}
                        </th>
                        <td>{about.roles.join(", ")}</td>
                        <td className="wide">{about.isolation}</td>
                        <td className="wide">{about.version}</td>
                        <td className="number">{count(trials)}</td>
                        <td className="number wide">
                          <Ago time={seenAt} />
                        </td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </Scroll>
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}
