import { pipeline } from "node:stream";
import { CsvError, parse, type Options } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import type { TextFile } from "./text-file.js";

export interface CsvRecord {
  /** Where it starts: a quoted cell may span lines. */
  readonly line: number;
  readonly cells: readonly string[];
}

// A quote that is never closed would otherwise take the rest of the file into memory.
const MAX_RECORD_BYTES = 50 * 2 ** 20;

function parserOptions(delimiter: string): Options {
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: delimiter !== "\t" };
  return { delimiter, record_delimiter: "\n", max_record_size: MAX_RECORD_BYTES, ...lenient };
}

/** Numbers the records of one reading of a file, and drops those that are blank. */
class Numbering {
  nextLine = 1;

  record(raw: readonly string[]): CsvRecord | undefined {
    const line = this.nextLine++;
    for (const cell of raw) if (cell.includes("\n")) this.nextLine += cell.split("\n").length - 1;
    const cells = raw.map((cell) => cell.trim());
    return cells.some((cell) => cell !== "") ? { line, cells } : undefined;
  }
}

/** The records of a file's start, as far as they can be read with this delimiter. */
export function sampleRecords(head: string, delimiter: string): CsvRecord[] {
  const numbering = new Numbering();
  const records = parseWhole(head, { ...parserOptions(delimiter), skip_records_with_error: true });
  return records.flatMap((raw) => numbering.record(raw) ?? []);
}

export async function* csvRecords(file: TextFile, delimiter: string): AsyncGenerator<CsvRecord> {
  const numbering = new Numbering();
  // Numbering as they are parsed keeps the count right when an error drops records that were not yet taken.
  const options = { ...parserOptions(delimiter), on_record: (raw: string[]) => numbering.record(raw) };
  try {
    // A failure of either stage also destroys the parser, and so surfaces in this loop.
    yield* pipeline(file.chunks(), parse(options as Options), () => undefined) as AsyncIterable<CsvRecord>;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const unclosed = error.code === "CSV_QUOTE_NOT_CLOSED" || error.code === "CSV_MAX_RECORD_SIZE";
    const problem = unclosed
      ? 'a quote is never closed: close it, or write a quote inside a cell as ""'
      : error.message;
    throw file.error(problem, numbering.nextLine);
  }
}
