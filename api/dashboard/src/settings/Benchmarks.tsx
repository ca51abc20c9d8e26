import { Link } from "wouter";
import { usePlugins, useTasks } from "../api/queries";
import { useQueryString } from "../lib/hooks";
import { Empty, Loaded, Tabs } from "../ui/Page";
import { TaskBrowser } from "../wizard/TaskBrowser";
import { Overrides } from "./Overrides";
import { Provisioning } from "./Provisioning";

const VIEWS = [
  { id: "data", label: "Provisioning", View: Provisioning },
  { id: "tasks", label: "Tasks", View: Tasks },
  { id: "overrides", label: "Prompt and checks", View: Overrides },
];

const href = (id: string) => `/settings/benchmarks/${encodeURIComponent(id)}`;

export function Benchmarks({ id }: { id?: string }) {
  const view = useQueryString().get("view") || "data";
  const View = VIEWS.find((v) => v.id === view)?.View ?? Provisioning;
  return (
    <Loaded query={usePlugins()}>
      {(plugins) => {
        const benchmarks = plugins.filter((p) => p.kind === "benchmarks");
        const current = id ? benchmarks.find((p) => p.id === id) : benchmarks[0];
        return (
          <div className="benchmarks">
            <nav className="card" aria-label="Benchmarks">
              <ul className="plain menu">
                {benchmarks.map((p) => (
                  <li key={p.id}>
                    <Link href={href(p.id)} aria-current={p === current || undefined}>
                      <span className="clip">{p.id}</span>
                      {p.error && <span className="tag warn">broken</span>}
                    </Link>
                  </li>
                ))}
              </ul>
            </nav>
            {current ? (
              <div className="stack">
                <div className="row tight">
                  <div className="grow">
                    <h2>{current.id}</h2>
                    <p className="muted">{current.description}</p>
                  </div>
                  {!current.error && (
                    <Link className="button" href={`/new/tasks?benchmark=${encodeURIComponent(current.id)}`}>
                      Run it
                    </Link>
                  )}
                </div>
                {current.error ? (
                  <p className="notice bad">{current.error}</p>
                ) : (
                  <>
                    <Tabs
                      label="Views of the benchmark"
                      current={view}
                      tabs={VIEWS.map((v) => ({ ...v, href: `${href(current.id)}?view=${v.id}` }))}
                    />
                    <View key={current.id} id={current.id} />
                  </>
                )}
              </div>
            ) : (
              <Empty>There is no such benchmark.</Empty>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Tasks({ id }: { id: string }) {
  return <Loaded query={useTasks(id)}>{(tasks) => <TaskBrowser tasks={tasks} />}</Loaded>;
}
