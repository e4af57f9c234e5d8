const BAR_CELLS = 30;
const REDRAW_MILLIS = 100;
const CLEAR_LINE = "\r\x1b[K";

/** A bar on the last line of a terminal, with messages scrolling above it. Elsewhere only the messages are written. */
export class Progress {
  #drawnAt = -Infinity;

  constructor(private readonly output: NodeJS.WriteStream) {}

  get hasBar(): boolean {
    return this.output.isTTY;
  }

  update(fraction: number, documents: number): void {
    if (!this.output.isTTY || performance.now() - this.#drawnAt < REDRAW_MILLIS) return;
    this.#drawnAt = performance.now();
    const bar = "█".repeat(Math.round(fraction * BAR_CELLS)).padEnd(BAR_CELLS, "░");
    this.output.write(`${CLEAR_LINE}${bar} ${Math.floor(fraction * 100)}%  ${documents.toLocaleString("en")} loaded`);
  }

  /** A message may quote the file, whose control characters must not reach the terminal. */
  say(message: string): void {
    this.clear();
    this.output.write(`${message.replace(/\p{Cc}/gu, " ")}\n`);
  }

  clear(): void {
    if (this.output.isTTY) this.output.write(CLEAR_LINE);
    this.#drawnAt = -Infinity;
  }
}
