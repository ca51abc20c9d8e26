import type { Schemas } from "../api/client";
import { Rate, VERDICTS } from "../compare/Scores";
import { plural } from "../lib/format";
import { Card } from "../ui/Page";

/** A run's rates without the tasks that an audit found unsound. */
export const SoundRates = ({ of: rates }: { of: Schemas["SoundRates"] }) => (
  <Card
    title="Rates on sound tasks"
    tools={
      <span className="muted small">{plural(rates.unsoundTasks, "unsound task")} left out, with 95% intervals</span>
    }
  >
    <dl className="totals">
      {VERDICTS.map((verdict) => (
        <div key={verdict}>
          <dt>{verdict}</dt>
          <dd>
            <Rate of={rates[verdict]} />
          </dd>
        </div>
      ))}
    </dl>
  </Card>
);
