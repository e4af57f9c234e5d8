import { createReadStream, statSync } from "node:fs";
import { UsageError } from "../usage-error.js";

const HEAD_CHARS = 256 * 1024;

/** A UTF-8 file that can be read through more than once. */
export class TextFile {
  readonly size: number;
  /** How far the latest reading has come, in bytes. */
  position = 0;

  constructor(readonly path: string) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw this.error(stats ? "not a regular file" : "no such file");
    this.size = stats.size;
  }

  error(problem: string, line?: number): UsageError {
    return new UsageError(`${this.path}${line === undefined ? "" : `:${line}`}: ${problem}`);
  }

  /** The text in pieces, without a byte order mark, and with every kind of line end as `\n`. */
  async *chunks(): AsyncGenerator<string> {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    let afterReturn = false;
    this.position = 0;
    try {
      for await (const bytes of createReadStream(this.path) as AsyncIterable<Buffer>) {
        this.position += bytes.length;
        const text = decoder.decode(bytes, { stream: true });
        yield (afterReturn && text.startsWith("\n") ? text.slice(1) : text).replace(/\r\n?/g, "\n");
        afterReturn = text.endsWith("\r");
      }
      decoder.decode();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
      throw this.error('not UTF-8 text: save it as UTF-8 (in a spreadsheet, "CSV UTF-8")');
    }
  }

  /** Whole lines from the start: enough to tell how the file is laid out. */
  async head(): Promise<string> {
    let head = "";
    for await (const chunk of this.chunks()) {
      head += chunk;
      if (head.length > HEAD_CHARS) return head.slice(0, head.lastIndexOf("\n") + 1) || head;
    }
    return head;
  }
}
