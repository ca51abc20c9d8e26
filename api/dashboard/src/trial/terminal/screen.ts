import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";

/** The most that is drawn to reach a place in a log. Drawing takes about a tenth of a second for each such stretch. */
export const WINDOW_BYTES = 512 << 10;

const SCROLLBACK = 10_000;
const FONT = { least: 9, most: 13, widthPerSize: 0.605, heightPerSize: 1.2 };
/** What the page has above and below the terminal, in pixels. */
const AROUND = 340;

/** A terminal that shows a stretch of an agent's output, and takes no input. */
export class Screen {
  /** The bytes from `from` up to `to` have been drawn, each once and in order. */
  from = 0;
  to = 0;
  private readonly terminal: Terminal;
  private readonly resizes: ResizeObserver;

  constructor(
    private readonly box: HTMLElement,
    private readonly onStart: (from: number) => void,
  ) {
    const style = getComputedStyle(box);
    this.terminal = new Terminal({
      cols: 120,
      rows: 40,
      scrollback: SCROLLBACK,
      disableStdin: true,
      cursorInactiveStyle: "none",
      fontFamily: style.getPropertyValue("--mono"),
      minimumContrastRatio: 4.5,
      theme: { background: style.backgroundColor, foreground: "#d7dde5" },
      logLevel: "off",
      // A link that an agent prints stays text.
      linkHandler: { activate: () => undefined },
    });
    // Keys stay the browser's, so that Tab leads out again. These two scroll.
    this.terminal.attachCustomKeyEventHandler((e) => e.shiftKey && e.key.startsWith("Page"));
    this.fit();
    this.terminal.open(box);
    this.terminal.textarea?.setAttribute("aria-label", "Terminal output. Shift with Page Up or Page Down scrolls it.");
    this.resizes = new ResizeObserver(() => requestAnimationFrame(() => this.fit()));
    this.resizes.observe(box);
  }

  /** The agent's size is part of the recording, so the type is fitted, and not the columns. */
  private fit() {
    const size = (this.box.clientWidth - 34) / this.terminal.cols / FONT.widthPerSize;
    const tallest = Math.max(11, (innerHeight - AROUND) / this.terminal.rows / FONT.heightPerSize);
    this.terminal.options.fontSize = Math.max(
      FONT.least,
      Math.min(FONT.most, Math.floor(tallest), Math.floor(size * 2) / 2),
    );
  }

  resize(columns: number, rows: number) {
    this.terminal.resize(columns, rows);
    this.fit();
  }

  /** Clears the screen, to go on at another place in the log. */
  async restart(at: number) {
    this.from = this.to = at;
    this.onStart(at);
    // In the stream, so that it comes after what is still waiting to be drawn. CAN ends a sequence that was left open.
    await new Promise<void>((done) =>
      this.terminal.write("\x18", () => {
        this.terminal.reset();
        done();
      }),
    );
  }

  /** Draws the bytes that start at `offset` in the log, less any that it has already. */
  async draw(offset: number, bytes: Uint8Array) {
    if (offset > this.to) await this.restart(offset);
    const fresh = bytes.subarray(this.to - offset);
    const joined = this.to > 0 && this.to === this.from;
    this.to += fresh.length;
    // Begun midway, the first line may hold half a character or half a sequence.
    const shown = joined ? fresh.subarray(fresh.indexOf(10) + 1) : fresh;
    await new Promise<void>((done) => this.terminal.write(shown, done));
    this.box.dataset.drawn = `${this.from}-${this.to}`;
  }

  dispose() {
    this.resizes.disconnect();
    this.terminal.dispose();
  }
}
