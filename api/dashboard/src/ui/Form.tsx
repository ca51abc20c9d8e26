import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { capital } from "../lib/format";
import { Block, Failure } from "./Page";

interface Control {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

/** A labelled control, with the server's refusal beside it. */
export function Field(props: {
  label: string;
  hint?: ReactNode;
  error?: string;
  children: (control: Control) => ReactNode;
}) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{props.label}</label>
      {props.children({ id, "aria-invalid": !!props.error, "aria-describedby": `${id}-about` })}
      <p id={`${id}-about`} className={props.error ? "small bad" : "small muted"} aria-live="polite">
        {props.error ?? props.hint}
      </p>
    </div>
  );
}

export const Search = ({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}) => (
  <input
    type="search"
    aria-label={label}
    placeholder={label}
    aria-keyshortcuts="/"
    value={value}
    onChange={(e) => onChange(e.target.value)}
  />
);

export function Filter(props: {
  name: string;
  value: string;
  options: readonly string[];
  onChange: (value: string) => void;
}) {
  return (
    <select aria-label={capital(props.name)} value={props.value} onChange={(e) => props.onChange(e.target.value)}>
      <option value="">Any {props.name}</option>
      {[...new Set([...props.options, props.value])].map((option) => option && <option key={option}>{option}</option>)}
    </select>
  );
}

interface DialogProps {
  title: string;
  /** The label of the button that does it. Without one, the dialog only informs. */
  action?: string;
  danger?: boolean;
  busy?: boolean;
  error?: Error | null;
  onSubmit?: () => void;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, action, danger, busy, error, onSubmit, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(e) => {
          e.preventDefault();
          onSubmit?.();
        }}
      >
        <h2>{title}</h2>
        {children}
        <Failure error={error} />
        <div className="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {action ? "Cancel" : "Close"}
          </button>
          {action && (
            <button className={danger ? "danger" : "primary"} disabled={busy}>
              {busy ? "Working…" : action}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

/** A command to copy. */
export function Command({ label, text }: { label: string; text: string }) {
  const [copied, setCopied] = useState("");
  return (
    <div className="stack tight" role="group" aria-label={label}>
      <div className="row">
        <h3 className="grow">{label}</h3>
        {/* Browsers keep the clipboard from pages without TLS, except on loopback. */}
        {isSecureContext && (
          <button
            type="button"
            className="small"
            onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}
          >
            {copied === text ? "Copied" : "Copy"}
          </button>
        )}
      </div>
      <Block>{text}</Block>
    </div>
  );
}
