import { useState } from "react";
import { useSettled } from "../lib/hooks";
import { useRuns } from "../runs/list";
import { RunTable } from "../runs/RunTable";
import { Search } from "../ui/Form";
import { Card, Empty, Loaded, More } from "../ui/Page";

export function Picker({ chosen, onChoose }: { chosen: string[]; onChoose: (ids: string[]) => void }) {
  const [search, setSearch] = useState("");
  const runs = useRuns({ q: useSettled(search) });
  return (
    <Card
      title="Runs to compare"
      tools={<Search label="Search runs and campaigns" value={search} onChange={setSearch} />}
    >
      <div className={chosen.length > 0 ? "short" : undefined}>
        <Loaded query={runs}>
          {(runs) =>
            runs.length > 0 ? (
              <RunTable runs={runs} chosen={chosen} onChoose={onChoose} />
            ) : (
              <Empty>There is no such run.</Empty>
            )
          }
        </Loaded>
        <More onClick={runs.more} />
      </div>
    </Card>
  );
}
