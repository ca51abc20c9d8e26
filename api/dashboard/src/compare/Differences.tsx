import type { Schemas } from "../api/client";
import { count } from "../lib/format";
import { Card, Scroll } from "../ui/Page";
import { Interval, Key } from "./Scores";

const points = (share: number) => `${share > 0 ? "+" : share < 0 ? "−" : ""}${Math.abs(share * 100).toFixed(1)}`;
const probability = (p: number) => (p < 0.001 ? "<0.001" : p.toFixed(3));
const centred = (difference: number) => (Math.max(-1, Math.min(1, difference)) + 1) / 2;

export function Differences({ comparison: { runs, differences } }: { comparison: Schemas["Comparison"] }) {
  const key = (id: string) => {
    const run = runs.find((r) => r.id === id);
    return run && <Key run={run} />;
  };
  return (
    differences.length > 0 && (
      <Card
        title="Paired differences"
        tools={<span className="muted small">on the tasks that count in both runs</span>}
      >
        <Scroll label="Paired differences" className="tall">
          <table className="scores">
            <thead>
              <tr>
                <th>Runs</th>
                <th>Difference, in points</th>
                {["Tasks", "Open trials", "Gained", "Lost", "p", "p, adjusted (Holm)"].map((name) => (
                  <th key={name} className="number">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {differences.map((d) => (
                <tr key={`${d.a} ${d.b}`}>
                  <th scope="row" className="nowrap">
                    {key(d.b)} less {key(d.a)}
                  </th>
                  <td>
                    <div className="rate">
                      <strong>{points(d.difference)}</strong>{" "}
                      <span className="muted small">
                        {points(d.low)} to {points(d.high)}
                      </span>
                      <Interval zero low={centred(d.low)} at={centred(d.difference)} high={centred(d.high)} />
                    </div>
                  </td>
                  {[
                    count(d.pairs),
                    `${count(d.openB)} and ${count(d.openA)}`,
                    count(d.gained),
                    count(d.lost),
                    probability(d.p),
                    probability(d.pAdjusted),
                  ].map((text, i) => (
                    <td key={i} className="number">
                      {text}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </Scroll>
      </Card>
    )
  );
}
