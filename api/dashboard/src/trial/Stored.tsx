import { useQuery } from "@tanstack/react-query";
import { artifactUrl, findArtifact, useArtifact } from "../api/artifacts";
import { Problem, send, type Trial } from "../api/client";
import { bytes } from "../lib/format";
import { Text } from "../ui/Code";
import { Empty, Loaded } from "../ui/Page";

export function Download({ trial, name, label = "Download" }: { trial: Trial; name: string; label?: string }) {
  return (
    findArtifact(trial, name) && (
      <a className="button small" href={artifactUrl(trial.id, name)} download={name.split("/").at(-1)}>
        {label}
      </a>
    )
  );
}

const Cut = ({ n, where }: { n: number; where: "first" | "last" }) =>
  n > 0 && (
    <p className="notice">
      The {where} {bytes(n)} are not shown here. The download has all of it.
    </p>
  );

/** One of a trial's artifacts, as numbered lines. */
export function StoredText({ trial, name, missing }: { trial: Trial; name: string; missing: string }) {
  const log = name.endsWith(".log");
  const query = useArtifact(trial, name, { keep: log ? "end" : "start" });
  if (!findArtifact(trial, name)) return <Empty>{missing}</Empty>;
  return (
    <>
      <div className="bar">
        <h3 className="grow clip mono">{name}</h3>
        <Download trial={trial} name={name} />
      </div>
      <Loaded query={query}>
        {({ text, cut }) => (
          <>
            <Cut n={cut} where={log ? "first" : "last"} />
            <Text key={name} label={name} text={text} />
          </>
        )}
      </Loaded>
    </>
  );
}

const LIVE_LOG_BYTES = 32 << 10;

/** The end of a log that a worker has not stored yet. */
export function LiveLog({ trial, name }: { trial: Trial; name: string }) {
  const query = useQuery({
    queryKey: ["live log", trial.id, name],
    gcTime: 0,
    refetchInterval: 1000,
    async queryFn({ signal }) {
      try {
        return await (
          await send(
            new Request(artifactUrl(trial.id, name), { signal, headers: { Range: `bytes=-${LIVE_LOG_BYTES}` } }),
          )
        ).text();
      } catch (error) {
        if (error instanceof Problem && [404, 416].includes(error.status)) return "";
        throw error;
      }
    },
  });
  return (
    <Loaded query={query}>
      {(text) => (
        <div className="pad">
          <div className="block newest" role="group" aria-label={`The end of ${name}`} tabIndex={0}>
            <pre>{text || "Nothing is logged yet."}</pre>
          </div>
        </div>
      )}
    </Loaded>
  );
}
