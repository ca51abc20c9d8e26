import { useState } from "react";
import { address, type Schemas } from "../api/client";
import { usePlugins, useTasks } from "../api/queries";
import { count, plural } from "../lib/format";
import { Field } from "../ui/Form";
import { Card, Empty, Loaded, Scroll } from "../ui/Page";
import { Status } from "../ui/Status";
import { useProvision } from "./provision";

function done({ items = [] }: Schemas["ProvisionEvent"]) {
  const differing = items
    .filter((data) => data.matchesPin === false)
    .map((data) => ` ${data.repository} differs from its pin.`);
  return `Done: ${plural(items.length, "repository", "repositories")}.${differing.join("")}`;
}

export function Provisioning({ id }: { id: string }) {
  const [form, setForm] = useState({ from: "", tasks: "", refresh: false });
  const provision = useProvision(address("/api/benchmarks/{id}/provision", { id }), done);
  const asked: Schemas["ProvisionRequest"] = {
    from: form.from.trim() || undefined,
    tasks: form.tasks.match(/\S+/g) ?? undefined,
    refresh: form.refresh,
  };
  // Opening this page must not start a download.
  const needsData = usePlugins().data?.find((p) => p.kind === "benchmarks" && p.id === id)?.needsData;
  return (
    <>
      <Card title="Download its repositories and tools">
        <form
          className="pad stack"
          onSubmit={(e) => {
            e.preventDefault();
            provision.start(asked);
          }}
        >
          <p className="muted">
            A run does this for whatever it lacks. Doing it first shows any trouble before an agent starts.
          </p>
          <div className="halves spaced">
            <Field label="Only for these tasks" hint="Globs over task keys, separated by spaces.">
              {(control) => (
                <input
                  {...control}
                  placeholder="all"
                  value={form.tasks}
                  onChange={(e) => setForm({ ...form, tasks: e.target.value })}
                />
              )}
            </Field>
            <Field label="From a path on the server" hint="A clone, a folder, an archive or a data file.">
              {(control) => (
                <input
                  {...control}
                  placeholder="download"
                  value={form.from}
                  onChange={(e) => setForm({ ...form, from: e.target.value })}
                />
              )}
            </Field>
          </div>
          <div className="row">
            <button className="primary" disabled={provision.busy}>
              Provision
            </button>
            <label className="row tight grow">
              <input
                type="checkbox"
                checked={form.refresh}
                onChange={(e) => setForm({ ...form, refresh: e.target.checked })}
              />
              Replace what is here
            </label>
            {provision.busy && <Status look="running" label="Working. Keep this tab open." />}
          </div>
          {provision.progress}
        </form>
      </Card>
      <Card title="Repositories">
        {needsData ? <Empty>The benchmark’s data is not here yet.</Empty> : <Repositories id={id} />}
      </Card>
    </>
  );
}

function Repositories({ id }: { id: string }) {
  return (
    <Loaded query={useTasks(id)}>
      {(tasks) => (
        <Scroll label="Repositories" className="short">
          <table>
            <thead>
              <tr>
                <th>Repository</th>
                <th>State</th>
                <th className="number">Tasks</th>
              </tr>
            </thead>
            <tbody>
              {[...Map.groupBy(tasks, (task) => task.repository)].map(([name, tasks]) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td>
                    {tasks[0]?.provisioned ? (
                      <Status look="yes" label="here" />
                    ) : (
                      <Status look="unknown" label="not downloaded" />
                    )}
                    {tasks.every((task) => task.unavailable) && <p className="small muted">{tasks[0]?.unavailable}</p>}
                  </td>
                  <td className="number">{count(tasks.length)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
      )}
    </Loaded>
  );
}
