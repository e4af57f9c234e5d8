import { jsonRow, type Row } from "./row.js";
import type { TextFile } from "./text-file.js";

/** One object to a line. A bad line spoils no other. */
export async function* ndjsonRows(file: TextFile): AsyncGenerator<Row> {
  let line = 0;
  let rest = "";
  for await (const chunk of file.chunks()) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    for (const text of lines) {
      line++;
      if (text.trim() !== "") yield jsonRow(line, text);
    }
  }
  if (rest.trim() !== "") yield jsonRow(line + 1, rest);
}

/** Finds where the items of a JSON array, or objects that simply follow one another, begin and end. */
class ItemSplitter {
  line = 1;
  insideArray = false;
  /** The line on which the unfinished item began. */
  itemLine: number | undefined;
  #item = "";
  #depth = 0;
  #inString = false;
  #escaped = false;

  *split(chunk: string): Generator<Row> {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk[at];
      if (this.itemLine === undefined && this.#startsItem(character)) [this.itemLine, start] = [this.line, at];
      const end = this.itemLine === undefined ? undefined : this.#endOfItem(character, at);
      if (character === "\n") this.line++;
      if (end === undefined || this.itemLine === undefined) continue;
      yield jsonRow(this.itemLine, this.#item + chunk.slice(start, end));
      [this.itemLine, this.#item] = [undefined, ""];
      if (end === at && character === "]") this.insideArray = false;
    }
    if (this.itemLine !== undefined) this.#item += chunk.slice(start);
  }

  #startsItem(character: string): boolean {
    if (character !== (this.insideArray ? "]" : "[")) return !" \t\n,".includes(character);
    this.insideArray = !this.insideArray;
    return false;
  }

  #endOfItem(character: string, at: number): number | undefined {
    if (this.#escaped) this.#escaped = false;
    else if (character === '"') this.#inString = !this.#inString;
    else if (this.#inString) this.#escaped = character === "\\";
    else if (character === "{" || character === "[") this.#depth++;
    else if (this.#depth === 0) return ",]\n".includes(character) ? at : undefined;
    else if ((character === "}" || character === "]") && --this.#depth === 0) return at + 1;
    return undefined;
  }
}

/** An array of objects, or objects one after another, laid out in any way. Only one is in memory at a time. */
export async function* jsonRows(file: TextFile): AsyncGenerator<Row> {
  const splitter = new ItemSplitter();
  for await (const chunk of file.chunks()) yield* splitter.split(chunk);
  if (splitter.itemLine !== undefined) {
    yield {
      line: splitter.itemLine,
      problem: "this value never ends: the file is cut off, or a quote or bracket is missing",
    };
  } else if (splitter.insideArray) {
    yield { line: splitter.line, problem: "the array is never closed: the file may be cut off" };
  }
}
