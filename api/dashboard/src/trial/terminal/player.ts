import { readRange } from "../../api/artifacts";
import { type Screen, WINDOW_BYTES } from "./screen";

const BLOCK_BYTES = 256 << 10;
const BLOCKS_KEPT = 64;

/** Brings a screen to any place in a stored log, reading only what that takes. */
export class Player {
  private readonly blocks = new Map<number, Promise<Uint8Array>>();
  private target = 0;
  private whole = false;
  private drawing?: Promise<void>;

  constructor(
    private readonly screen: Screen,
    private readonly log: { url: string; size: number },
    private readonly signal: AbortSignal,
  ) {}

  /**
   * Shows the screen as it was after `target` bytes. A far jump draws only the last stretch before that, unless `whole`
   * asks for every byte. A later call takes over from an earlier one.
   */
  show(target: number, whole: boolean) {
    [this.target, this.whole] = [target, whole];
    return (this.drawing ??= this.draw());
  }

  private async draw() {
    const { screen } = this;
    try {
      // Lets `show` store this call before it can end.
      await Promise.resolve();
      while (!this.signal.aborted) {
        const start = this.whole ? 0 : Math.max(0, this.target - WINDOW_BYTES);
        if (this.target < screen.to || start > screen.to || start < screen.from) await screen.restart(start);
        else if (screen.to < this.target) await this.drawBlock();
        else return;
      }
    } finally {
      this.drawing = undefined;
    }
  }

  private async drawBlock() {
    const at = this.screen.to;
    const index = Math.floor(at / BLOCK_BYTES);
    const [start, end] = [index * BLOCK_BYTES, this.target];
    const block = this.block(index);
    // A window ahead, so that drawing waits only for the first block.
    for (let next = start + BLOCK_BYTES; next < Math.min(end, at + WINDOW_BYTES); next += BLOCK_BYTES)
      void this.block(next / BLOCK_BYTES);
    const bytes = (await block).subarray(at - start, end - start);
    if (bytes.length === 0) throw new Error("The stored log is shorter than its record says.");
    if (!this.signal.aborted) await this.screen.draw(at, bytes);
  }

  private block(index: number) {
    let block = this.blocks.get(index);
    if (!block) {
      block = readRange(
        this.log.url,
        index * BLOCK_BYTES,
        Math.min((index + 1) * BLOCK_BYTES, this.log.size),
        this.signal,
      );
      block.catch(() => this.blocks.delete(index));
      this.blocks.set(index, block);
      const [oldest = 0] = this.blocks.keys();
      if (this.blocks.size > BLOCKS_KEPT) this.blocks.delete(oldest);
    }
    return block;
  }
}
