import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";

/** The page's query string, which holds the state of every view. An empty value removes its name. */
export function useQueryString() {
  const [params, setParams] = useSearchParams();
  const get = (name: string) => params.get(name) ?? "";
  const set = (changes: Record<string, string | string[]>, { replace = true } = {}) => {
    setParams(changed(new URLSearchParams(location.search), changes), { replace });
  };
  const href = (changes: Record<string, string | string[]>) =>
    `${location.pathname}?${changed(params, changes).toString()}`;
  return { params, get, set, href };
}

function changed(params: URLSearchParams, changes: Record<string, string | string[]>) {
  const next = new URLSearchParams(params);
  for (const [name, values] of Object.entries(changes)) {
    next.delete(name);
    for (const value of [values].flat()) if (value !== "") next.append(name, value);
  }
  return next;
}

/** A value, once it has stopped changing. */
export function useSettled<T>(value: T, ms = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}

/** The time, renewed every `ms`, or never if that is 0. */
export function useNow(ms: number) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ms) return;
    const timer = setInterval(() => setNow(Date.now()), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return now;
}

export const toggled = <T>(list: T[], item: T) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
