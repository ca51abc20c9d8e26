import { useState } from "react";

/**
 * What was typed into a form of settings, and the revision that it showed when that began. The server refuses to save
 * over any other, so a tab that was left open cannot bring back what was changed or reset elsewhere.
 */
export function useEdits(shown: string | undefined) {
  const [state, setState] = useState<{ texts: Record<string, string | undefined>; base?: string }>({ texts: {} });
  return {
    texts: state.texts,
    changed: Object.keys(state.texts).length > 0,
    revision: state.base ?? shown,
    set: (name: string, text: string) =>
      setState({ texts: { ...state.texts, [name]: text }, base: state.base ?? shown }),
    clear: () => setState({ texts: {} }),
    /** Keeps the edits, on top of what is stored now. */
    rebase: () => setState({ texts: state.texts }),
  };
}

export type Edits = ReturnType<typeof useEdits>;
