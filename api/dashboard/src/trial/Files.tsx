import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body, type Schemas, type Trial } from "../api/client";
import { bytes } from "../lib/format";
import { useQueryString } from "../lib/hooks";
import { Text } from "../ui/Code";
import { Empty, Loaded, Scroll } from "../ui/Page";
import { ended, Status } from "../ui/Status";
import { stateKey } from "./live";

const parent = (path: string) => path.split("/").slice(0, -1).join("/");

function usePath(trial: Trial, path: string, enabled: boolean) {
  const running = trial.status === "running";
  return useQuery<Schemas["File"]>({
    queryKey: ["file", path, ...stateKey(trial)],
    enabled,
    staleTime: running ? 0 : Infinity,
    gcTime: 30_000,
    refetchInterval: running && 3000,
    placeholderData: (before, query) => (query?.queryKey[1] === path ? before : undefined),
    queryFn: ({ signal }) =>
      body(api.GET("/api/trials/{id}/files", { params: { path: { id: trial.id }, query: { path } }, signal })),
  });
}

export const fileUrl = (trial: Trial, file: string, lines: string) =>
  `/trials/${trial.id}/files?${new URLSearchParams({ file, lines }).toString()}`;

/** The repository with the agent's change. The URL has a `folder`, or a `file` and its `lines`. */
export function Files({ trial }: { trial: Trial }) {
  const query = useQueryString();
  const name = query.get("file");
  const folder = name ? parent(name) : query.get("folder");
  const begun = trial.provenance.dataTree !== null;
  const [listing, file] = [usePath(trial, folder, begun), usePath(trial, name, begun && !!name)];
  if (!begun)
    return (
      <Empty>
        {ended(trial) ? "This trial never had a repository." : "The files appear when the repository is ready."}
      </Empty>
    );

  const open = (to: { folder?: string; file?: string }) => query.href({ folder: "", file: "", lines: "", ...to });
  const parts = folder.split("/").filter(Boolean);
  const [first, last] = query.get("lines").split("-").map(Number);
  return (
    <>
      <div className="bar">
        <nav className="crumbs path grow mono" aria-label="Path">
          <Link href={open({})}>workspace</Link>
          {parts.map((part, i) => (
            <Link key={i} href={open({ folder: parts.slice(0, i + 1).join("/") })}>
              {part}
            </Link>
          ))}
          {name && <strong>{name.split("/").at(-1)}</strong>}
        </nav>
        {name && file.data && <span className="muted small">{bytes(file.data.size)}</span>}
        {listing.data?.live && <Status look="running" label="Live" />}
      </div>
      <div className="files">
        <Scroll label="Folder" className="tall">
          <Loaded query={listing}>
            {({ entries, truncated }) => (
              <ul className="plain menu">
                {folder && (
                  <li>
                    <Link href={open({ folder: parent(folder) })} aria-label="The folder above">
                      ..
                    </Link>
                  </li>
                )}
                {entries.map((entry) => {
                  const path = [...parts, entry.name].join("/");
                  return (
                    <li key={entry.name}>
                      <Link
                        href={open(entry.type === "folder" ? { folder: path } : { file: path })}
                        aria-current={path === name || undefined}
                        title={entry.name}
                      >
                        <svg
                          className={entry.type === "folder" ? "icon folder" : "icon muted"}
                          viewBox="0 0 16 16"
                          aria-hidden
                        >
                          <path d={entry.type === "folder" ? "M2 3.5h4l1.5 2H14v7H2z" : "M4 2h5l3 3v9H4z"} />
                        </svg>
                        <span className="clip">
                          {entry.name}
                          {entry.type === "folder" && "/"}
                        </span>
                        {entry.type === "link" && <span className="tag">link</span>}
                      </Link>
                    </li>
                  );
                })}
                {truncated && <li className="pad muted">The folder has more entries than are shown.</li>}
              </ul>
            )}
          </Loaded>
        </Scroll>
        <div>
          {name ? (
            <Loaded query={file}>
              {(file) => <Content key={name} file={file} mark={first ? [first, last ?? first] : undefined} />}
            </Loaded>
          ) : (
            <Empty>Choose a file. It is shown with the agent’s change.</Empty>
          )}
        </div>
      </div>
    </>
  );
}

function Content({ file, mark }: { file: Schemas["File"]; mark?: [number, number] }) {
  if (file.type === "link")
    return (
      <Empty>
        A link to <code>{file.content}</code>. It is not followed.
      </Empty>
    );
  if (file.type !== "file" || file.binary) return <Empty>This is not a text file.</Empty>;
  return (
    <>
      {file.truncated && <p className="notice">Only the start of this file is shown.</p>}
      <Text label={file.path} text={file.content} mark={mark} />
    </>
  );
}
