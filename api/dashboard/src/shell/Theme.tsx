import { useLayoutEffect, useState } from "react";

const NEXT = { auto: "light", light: "dark", dark: "auto" } as const;
const KEY = "assay-theme";

export function Theme() {
  const [theme, setTheme] = useState(
    () => Object.values(NEXT).find((name) => name === localStorage.getItem(KEY)) ?? "auto",
  );
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const change = () => {
    localStorage.setItem(KEY, NEXT[theme]);
    setTheme(NEXT[theme]);
  };
  return (
    <button className="quiet" aria-label={`Theme: ${theme}`} title={`Theme: ${theme}`} onClick={change}>
      <svg className="icon" viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6" fill={theme === "dark" ? "currentColor" : "none"} />
        {theme === "auto" && <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />}
      </svg>
    </button>
  );
}
