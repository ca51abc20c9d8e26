import { useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { Dialog } from "../ui/Form";

const GO: Record<string, string | undefined> = { r: "/", n: "/new", a: "/campaigns", c: "/compare", s: "/settings" };

const HELP = [
  ["/", "Search this page"],
  ["g r", "Runs"],
  ["g n", "New run"],
  ["g a", "Campaigns"],
  ["g c", "Compare"],
  ["g s", "Settings"],
  ["[", "The trial before"],
  ["]", "The next trial"],
  ["?", "This list"],
];

/** Besides the keys in GO, a key works whatever element of the page names it in aria-keyshortcuts. */
export function Shortcuts() {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    let before = "";
    const onKey = (e: KeyboardEvent) => {
      const typing = (e.target as Element).closest(
        "dialog, select, textarea, input:not([type=checkbox], [type=radio], [type=range])",
      );
      if (e.ctrlKey || e.metaKey || typing) return;
      const place = before === "g" && GO[e.key];
      const element = document.querySelector<HTMLElement>(`[aria-keyshortcuts="${CSS.escape(e.key)}"]`);
      before = e.key;
      if (place) navigate(place);
      else if (element) {
        e.preventDefault();
        element.focus();
        element.click();
      }
    };
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <button
        className="quiet wide"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        aria-keyshortcuts="?"
        onClick={() => setOpen(true)}
      >
        ?
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <ul className="plain stack tight">
            {HELP.map(([keys, what]) => (
              <li key={keys} className="row">
                <span className="grow">{what}</span>
                <kbd>{keys}</kbd>
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
