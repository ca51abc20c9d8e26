import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { useArtifact } from "../../api/artifacts";
import type { Trial } from "../../api/client";
import { duration } from "../../lib/format";
import { useQueryString } from "../../lib/hooks";
import { burstsBy, bytesBy, parseTiming } from "../../lib/timing";
import { Failure } from "../../ui/Page";
import { Player } from "./player";
import type { Recording } from "./recordings";
import type { Screen } from "./screen";

const SPEEDS = [1, 2, 8, 32];
const LONGEST_PAUSE_MS = 2000;
const TIMING_BYTES = 256 << 20;

/** Plays a stored log on a screen. The URL holds the time at which it stands; without one, that is the end. */
export function Replay({
  trial,
  log,
  screen,
  whole,
}: {
  trial: Trial;
  log: Recording;
  screen: Screen;
  whole: boolean;
}) {
  const { url, size, timed } = log;
  const query = useQueryString();
  const file = useArtifact(trial, "terminal.timing", { limit: TIMING_BYTES });
  const timing = useMemo(() => (timed && file.data ? parseTiming(file.data.text) : undefined), [timed, file.data]);
  const length = timing?.times.at(-1) ?? 0;
  const [time, setTime] = useState(() => (/^\d+$/.test(query.get("t")) ? Number(query.get("t")) : Infinity));
  const [playing, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const [player, setPlayer] = useState<Player>();
  const [error, setError] = useState<Error>();

  useEffect(() => {
    const stop = new AbortController();
    setPlayer(new Player(screen, { url, size }, stop.signal));
    return () => stop.abort();
  }, [screen, url, size]);

  useEffect(() => {
    if (timing) screen.resize(timing.columns, timing.rows);
  }, [screen, timing]);

  const target = time === Infinity || !timed || file.error ? size : timing && bytesBy(timing, time, size);
  useEffect(() => {
    if (target !== undefined) player?.show(target, whole).then(() => setError(undefined), setError);
  }, [player, target, whole]);

  const remember = (at: number) => query.set({ t: at < length ? String(Math.round(at)) : "" });
  const advance = useEffectEvent((ms: number) => {
    const next = timing?.times[burstsBy(timing, time)] ?? Infinity;
    const then = Math.max(time + ms * speed, next - LONGEST_PAUSE_MS);
    setTime(then);
    if (then >= length) {
      setPlaying(false);
      remember(then);
    }
  });
  useEffect(() => {
    if (!playing) return;
    let before = performance.now();
    const timer = setInterval(() => {
      const now = performance.now();
      advance(now - before);
      before = now;
    }, 33);
    return () => clearInterval(timer);
  }, [playing]);

  const shown = Math.min(time, length);
  const toggle = () => {
    if (playing) remember(time);
    else if (time >= length) setTime(0);
    setPlaying(!playing);
  };
  return (
    <>
      <div className="bar">
        <button className="small play" disabled={length === 0} onClick={toggle}>
          {playing ? "Pause" : "Play"}
        </button>
        <input
          className="grow"
          type="range"
          aria-label="Time"
          aria-valuetext={duration(shown / 1000)}
          disabled={length === 0}
          max={length}
          step="any"
          value={shown}
          onChange={(e) => setTime(e.target.valueAsNumber)}
          onPointerUp={() => remember(time)}
          onKeyUp={() => remember(time)}
        />
        <span className="muted small number">
          {duration(shown / 1000)} / {duration(length / 1000)}
        </span>
        <select className="small" aria-label="Speed" value={speed} onChange={(e) => setSpeed(Number(e.target.value))}>
          {SPEEDS.map((n) => (
            <option key={n} value={n}>
              {n}×
            </option>
          ))}
        </select>
        <a className="button small" href={url} download="terminal.log">
          Download
        </a>
      </div>
      <Failure error={error ?? file.error} />
    </>
  );
}
