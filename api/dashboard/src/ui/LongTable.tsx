import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, type ReactNode, useRef } from "react";

/** As in the style of `.fixed`. */
const ROW_HEIGHT = 33;

export interface Column<T> {
  name: string;
  head?: ReactNode;
  width?: number;
  /** `wide` hides it on a narrow screen. */
  className?: string;
  cell: (row: T) => ReactNode;
}

function Cells<T>({ row, index, columns }: { row: T; index: number; columns: Column<T>[] }) {
  return (
    <tr aria-rowindex={index + 2}>
      {columns.map((c, i) => (
        <td key={i} className={c.className}>
          {c.cell(row)}
        </td>
      ))}
    </tr>
  );
}

/** Scrolling then renders only the rows that come into view. */
const Row = memo(Cells) as typeof Cells;

/** A table that draws only the rows in view. */
export function LongTable<T>(props: {
  label: string;
  rows: T[];
  columns: Column<T>[];
  rowKey: (row: T) => string;
  minWidth?: number;
}) {
  const { label, rows, columns, rowKey } = props;
  const box = useRef<HTMLDivElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => box.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 7,
    useFlushSync: false,
  });
  const items = virtual.getVirtualItems();
  const spacer = (height: number) =>
    height > 0 && (
      <tr className="spacer" aria-hidden>
        <td style={{ height }} />
      </tr>
    );
  return (
    <div ref={box} className="scroll tall" role="group" aria-label={label} tabIndex={0}>
      <table className="fixed" aria-rowcount={rows.length + 1} style={{ minWidth: props.minWidth }}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((c, i) => (
              <th key={i} className={c.className} style={{ width: c.width }}>
                {c.head ?? c.name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(items[0]?.start ?? 0)}
          {items.map(({ index }) => {
            const row = rows[index];
            return row && <Row key={rowKey(row)} row={row} index={index} columns={columns} />;
          })}
          {spacer(virtual.getTotalSize() - (items.at(-1)?.end ?? 0))}
        </tbody>
      </table>
    </div>
  );
}
