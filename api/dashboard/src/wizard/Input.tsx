import type { InputHTMLAttributes } from "react";
import { useQueryString } from "../lib/hooks";
import { Field } from "../ui/Form";

type Props = { name: string; label: string; hint?: string; error?: string } & InputHTMLAttributes<HTMLInputElement>;

/** A field whose value is in the URL, under its name. */
export function Input({ name, label, hint, error, ...attributes }: Props) {
  const query = useQueryString();
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <input
          {...control}
          {...attributes}
          value={query.get(name)}
          onChange={(e) => query.set({ [name]: e.target.value })}
        />
      )}
    </Field>
  );
}

export function Tick({ name, label }: { name: string; label: string }) {
  const query = useQueryString();
  return (
    <label className="row tight">
      <input
        type="checkbox"
        checked={!!query.get(name)}
        onChange={(e) => query.set({ [name]: e.target.checked ? "1" : "" })}
      />
      {label}
    </label>
  );
}
