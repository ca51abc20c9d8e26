import type { UseMutationResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Dialog } from "./Form";

/** A button that says what it will do, and asks first. */
export function Confirm<T>(props: {
  label: string;
  title: string;
  action: UseMutationResult<T, Error, void>;
  danger?: boolean;
  children: ReactNode;
}) {
  const { label, title, action, danger } = props;
  const [open, setOpen] = useState(false);
  const close = () => {
    setOpen(false);
    action.reset();
  };
  return (
    <>
      <button type="button" className={danger ? "danger" : undefined} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && (
        <Dialog
          title={title}
          action={label}
          danger={danger}
          busy={action.isPending}
          error={action.error}
          onClose={close}
          onSubmit={() => action.mutate(undefined, { onSuccess: close })}
        >
          {props.children}
        </Dialog>
      )}
    </>
  );
}
