import type { UseQueryResult } from "@tanstack/react-query";
import { Fragment, type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { ago, duration, moment, NOT_REPORTED } from "../lib/format";
import { useNow } from "../lib/hooks";

export function Heading(props: {
  title: string;
  crumbs?: [label: string, href: string][];
  about?: ReactNode;
  children?: ReactNode;
}) {
  useEffect(() => {
    document.title = `${props.title} · Assay`;
  }, [props.title]);
  return (
    <div className="heading">
      <div>
        {props.crumbs && (
          <nav className="crumbs" aria-label="Breadcrumbs">
            {props.crumbs.map(([label, href]) => (
              <Link key={href} href={href}>
                {label}
              </Link>
            ))}
          </nav>
        )}
        <h1>{props.title}</h1>
        {props.about && <div className="row muted">{props.about}</div>}
      </div>
      <div className="row">{props.children}</div>
    </div>
  );
}

export function Card({ title, tools, children }: { title: string; tools?: ReactNode; children: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      <div className="bar">
        <h2 className="grow">{title}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}

export function Tabs({
  label,
  current,
  tabs,
}: {
  label: string;
  current: string;
  tabs: { id: string; label: ReactNode; href: string }[];
}) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <Link key={tab.id} href={tab.href} aria-current={tab.id === current ? "page" : undefined}>
          {tab.label}
        </Link>
      ))}
    </nav>
  );
}

export const Empty = ({ children }: { children: ReactNode }) => <p className="empty">{children}</p>;

export const Failure = ({ error }: { error: Error | null | undefined }) =>
  error && (
    <p className="notice bad" role="alert">
      {error.message}
    </p>
  );

/** A query's data, which stays up while a refresh fails. */
export function Loaded<T>(props: {
  query: Pick<UseQueryResult<T>, "data" | "error">;
  children: (data: T) => ReactNode;
}) {
  const { data, error } = props.query;
  return (
    <>
      <Failure error={error} />
      {data !== undefined
        ? props.children(data)
        : !error && (
            <p className="empty" role="status">
              Loading…
            </p>
          )}
    </>
  );
}

/** A box that scrolls, and that the keyboard can reach. */
export const Scroll = ({
  label,
  className = "",
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}) => (
  <div className={`scroll ${className}`} role="group" aria-label={label} tabIndex={0}>
    {children}
  </div>
);

export const Block = ({ children }: { children: string }) => (
  <pre className="block" tabIndex={0}>
    {children}
  </pre>
);

/** Names and values. A null value is "not reported", and an undefined or false one is left out. */
export function Facts({ of, figures = false }: { of: [string, ReactNode][]; figures?: boolean }) {
  return (
    <dl className={figures ? "facts figures" : "facts"}>
      {of.map(
        ([name, value], i) =>
          value !== undefined &&
          value !== false && (
            <Fragment key={i}>
              <dt>{name}</dt>
              <dd>{value ?? <span className="muted">{NOT_REPORTED}</span>}</dd>
            </Fragment>
          ),
      )}
    </dl>
  );
}

export const maybe = <T,>(value: T | null | undefined, format: (value: T) => string) =>
  value == null ? null : format(value);

export const Ago = ({ time }: { time: string }) => (
  <time dateTime={time} title={moment(time)}>
    {ago(time, useNow(30_000))}
  </time>
);

export function Elapsed({ of }: { of: { startedAt: string | null; finishedAt: string | null } }) {
  const now = useNow(of.startedAt && !of.finishedAt ? 1000 : 0);
  return (
    of.startedAt &&
    duration(Math.max(0, (of.finishedAt ? Date.parse(of.finishedAt) : now) - Date.parse(of.startedAt)) / 1000)
  );
}

export const More = ({ onClick }: { onClick?: () => void }) =>
  onClick && (
    <div className="bar foot">
      <button onClick={onClick}>Show more</button>
    </div>
  );
