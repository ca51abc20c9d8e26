/** When each burst of an agent's output came: terminal.timing, whose lines are "milliseconds offset". */
export interface Timing {
  columns: number;
  rows: number;
  times: number[];
  offsets: number[];
}

export function parseTiming(text: string): Timing {
  const [header = "", ...marks] = text.split("\n");
  const size = /^assay-timing 1 ([1-9]\d{0,2})x([1-9]\d{0,2})$/.exec(header);
  const timing: Timing = { columns: Number(size?.[1] ?? 120), rows: Number(size?.[2] ?? 40), times: [], offsets: [] };
  for (const line of size ? marks : []) {
    const mark = /^(\d{1,15}) (\d{1,15})$/.exec(line);
    const [time, offset] = [Number(mark?.[1]), Number(mark?.[2])];
    if (time >= (timing.times.at(-1) ?? 0) && offset >= (timing.offsets.at(-1) ?? 0)) {
      timing.times.push(time);
      timing.offsets.push(offset);
    }
  }
  return timing;
}

/** How many bursts had begun by a time. */
export function burstsBy({ times }: Timing, ms: number) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((times[middle] ?? 0) <= ms) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** How many of a log's bytes had been written by a time. */
export const bytesBy = (timing: Timing, ms: number, size: number) =>
  Math.min(size, timing.offsets[burstsBy(timing, ms)] ?? size);
