/** Finds a CSV file's delimiter and header from its start. Where the file leaves them open, it asks and does not guess. */
import { isTyped } from "./cell-readings.js";
import { sampleRecords, type CsvRecord } from "./csv-records.js";
import type { TextFile } from "./text-file.js";

export interface CsvLayout {
  readonly delimiter: string;
  readonly header: CsvRecord;
  /** Whether there is a title or the like above the header. */
  readonly hasPreamble: boolean;
}

interface Table {
  readonly delimiter: string;
  readonly records: readonly CsvRecord[];
  /** The commonest number of cells, and how many records have it. */
  readonly width: number;
  readonly agreeing: number;
}

const DELIMITERS = [",", ";", "\t", "|"];

function tabulate(head: string, delimiter: string): Table {
  const records = sampleRecords(head, delimiter);
  const counts = new Map<number, number>();
  for (const { cells } of records) if (cells.length > 1) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width, agreeing] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0]).at(0) ?? [1, 0];
  return { delimiter, records, width, agreeing };
}

/** The first record that fills most of the columns in use. A title fills few, even when it is padded with delimiters. */
function findHeader({ records, width }: Table): CsvRecord | undefined {
  const used = new Set<number>();
  for (const { cells } of records) if (cells.length === width) cells.forEach((cell, i) => cell && used.add(i));
  return records.find(({ cells }) => cells.filter((cell) => cell !== "").length > used.size / 2);
}

function chooseTable(file: TextFile, head: string): Table {
  const tables = DELIMITERS.map((delimiter) => tabulate(head, delimiter));
  // A delimiter that splits only data, such as a decimal comma, leaves no row that could be a header.
  const candidates = tables.filter((table) => table.agreeing > 0);
  const headed = candidates.filter((table) => findHeader(table)?.cells.some(isTyped) === false);
  const [best, rival] = (headed.length > 0 ? headed : candidates).sort(
    (a, b) => b.agreeing - a.agreeing || b.width - a.width,
  );
  if (!best) return tables[0];
  if (rival?.agreeing === best.agreeing && rival.width === best.width) {
    const [one, other] = [best, rival].map((table) => JSON.stringify(table.delimiter));
    throw file.error(`cells could be separated by ${one} or by ${other}: say which with --delimiter`);
  }
  if (best.agreeing > 1 || best.records.length <= 3 || best.records[0].cells.length > 1) return best;
  throw file.error("cannot tell what separates the cells: say so with --delimiter");
}

function checkFoundHeader(file: TextFile, header: CsvRecord, { width }: Table): void {
  const value = header.cells.find(isTyped);
  const fix = "add a line of column names, or name the line that has them with --header-line";
  if (value !== undefined)
    throw file.error(`expected column names, but [${value}] looks like data: ${fix}`, header.line);
  if (header.cells.length < width - 1) {
    throw file.error(
      `this line names ${header.cells.length} columns, but most rows have ${width}: ${fix}`,
      header.line,
    );
  }
}

/** Nothing for a file without a single record. */
export function findLayout(
  file: TextFile,
  head: string,
  delimiter?: string,
  headerLine?: number,
): CsvLayout | undefined {
  const table = delimiter === undefined ? chooseTable(file, head) : tabulate(head, delimiter);
  if (head.trim() === "") return undefined;
  const header = headerLine === undefined ? findHeader(table) : table.records.find(({ line }) => line === headerLine);
  if (!header)
    throw file.error("found no column names: check the quotes, or name their line with --header-line", headerLine);
  if (headerLine === undefined) checkFoundHeader(file, header, table);
  const repeated = header.cells.find((name, i) => name !== "" && header.cells.indexOf(name) < i);
  if (repeated !== undefined) throw file.error(`two columns are named [${repeated}]: rename one`, header.line);
  return { delimiter: table.delimiter, header, hasPreamble: table.records[0] !== header };
}
