import { useId } from "react";

export interface Choice {
  id: string;
  label?: string;
  about?: string;
  tags?: (string | false)[];
  /** Why it cannot be chosen. */
  blocked?: string | null | false;
}

export function Choices(props: { legend: string; choices: Choice[]; value: string; onChange: (id: string) => void }) {
  const name = useId();
  return (
    <fieldset className="stack tight">
      <legend>{props.legend}</legend>
      <div className="choices">
        {props.choices.map((c, i) => (
          <label key={c.id} className="choice">
            <input
              type="radio"
              name={name}
              aria-label={c.label ?? c.id}
              aria-describedby={`${name}-${i}`}
              disabled={!!c.blocked}
              checked={props.value === c.id}
              onChange={() => props.onChange(c.id)}
            />
            <span className="grow">
              <span className="row">
                <strong>{c.label ?? c.id}</strong>
                {c.tags?.map(
                  (tag) =>
                    tag && (
                      <span key={tag} className="tag">
                        {tag}
                      </span>
                    ),
                )}
              </span>
              <span id={`${name}-${i}`} className="about small muted">
                {c.about}
                {c.blocked && <span className="about blocked">{c.blocked}</span>}
              </span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}
