import { CsvColumn } from "./csv-column.js";
import { findLayout, type CsvLayout } from "./csv-layout.js";
import { csvRecords, type CsvRecord } from "./csv-records.js";
import type { Row } from "./row.js";
import type { TextFile } from "./text-file.js";

export interface CsvOptions {
  readonly delimiter?: string;
  readonly headerLine?: number;
  readonly decimal?: "point" | "comma";
  readonly dateOrder?: "dmy" | "mdy";
  /** Columns to keep as text. */
  readonly text?: readonly string[];
}

/** The records below the header, without repeats of it, as joined exports have. */
async function* dataRecords(file: TextFile, { delimiter, header }: CsvLayout): AsyncGenerator<CsvRecord> {
  for await (const record of csvRecords(file, delimiter)) {
    if (record.line > header.line && header.cells.some((name, i) => record.cells[i] !== name)) yield record;
  }
}

/** With too few cells or too many, there is no telling which value belongs to which column. */
function shapeProblem({ cells }: CsvRecord, names: readonly string[]): string | undefined {
  const named = names.findLastIndex((name) => name !== "") + 1;
  if (cells.length >= named && cells.every((cell, i) => i < names.length || cell === "")) return undefined;
  const advice = cells.length > named ? "; quote a cell that holds the delimiter" : "";
  return `expected ${named} cells but found ${cells.length}${advice}`;
}

async function surveyColumns(file: TextFile, layout: CsvLayout, text: readonly string[]): Promise<CsvColumn[]> {
  const { cells: names, line: headerLine } = layout.header;
  const missing = text.find((name) => !names.includes(name));
  if (missing !== undefined) throw file.error(`--text names [${missing}], but there is no such column`, headerLine);
  const columns = names.map((name) => new CsvColumn(name, text.includes(name)));
  for await (const record of dataRecords(file, layout)) {
    if (shapeProblem(record, names)) continue;
    for (const [i, column] of columns.entries()) {
      const cell = record.cells[i] ?? "";
      if (column.name === "" && cell !== "") {
        const fix = "name it, or name the line of column names with --header-line";
        throw file.error(`column ${i + 1} has no name, but has a value on line ${record.line}: ${fix}`, headerLine);
      }
      column.observe(cell, record.line);
    }
  }
  return columns;
}

/** What settles a column such as `1.234` or `01/02/2024`: an option, else what the file's other columns prove. */
function preferences(columns: readonly CsvColumn[], { delimiter }: CsvLayout, options: CsvOptions): string[] {
  const proven = [...new Set(columns.flatMap((column) => column.provenOption ?? []))];
  const flag = (option: string): string => option.split(" ")[0];
  const unanimous = proven.filter((one) => proven.every((other) => other === one || flag(other) !== flag(one)));
  // Where commas separate cells, a bare 1.234 is the plain number that it is in JSON.
  const plain = delimiter === "," && !columns.some((column) => column.dispute?.cell.includes(","));
  return [
    ...(options.decimal ? [`--decimal ${options.decimal}`] : []),
    ...(options.dateOrder ? [`--date-order ${options.dateOrder}`] : []),
    ...unanimous,
    ...(plain ? ["--decimal point"] : []),
  ];
}

function settleColumns(file: TextFile, columns: readonly CsvColumn[], preferred: readonly string[]): void {
  for (const column of columns) {
    if (column.settle(preferred) || !column.dispute) continue;
    const { cell, line } = column.dispute;
    const choices = column.readings.map((reading) => `${reading.read(cell)} (${reading.option})`).join(" or ");
    throw file.error(
      `[${cell}] in column [${column.name}] could be ${choices}: pass one, or --text to keep it as it is`,
      line,
    );
  }
}

async function* rows(file: TextFile, layout: CsvLayout, columns: readonly CsvColumn[]): AsyncGenerator<Row> {
  const keys = columns.map((column) => JSON.stringify(column.name));
  for await (const record of dataRecords(file, layout)) {
    const { line, cells } = record;
    const problem = shapeProblem(record, layout.header.cells);
    const members = columns.flatMap((column, i) => {
      const value = column.toJson(cells[i] ?? "");
      return value === undefined ? [] : `${keys[i]}:${value}`;
    });
    yield problem ? { line, problem } : { line, json: `{${members.join(",")}}` };
  }
}

/** Reads the file through once to learn its columns, so that an ambiguous one is refused before anything is loaded. */
export async function csvRows(
  file: TextFile,
  head: string,
  options: CsvOptions,
  note: (message: string) => void,
): Promise<AsyncIterable<Row> | Row[]> {
  const layout = findLayout(file, head, options.delimiter, options.headerLine);
  if (!layout) return [];
  const columns = await surveyColumns(file, layout, options.text ?? []);
  settleColumns(file, columns, preferences(columns, layout, options));
  if (layout.hasPreamble)
    note(`${file.path}:${layout.header.line}: taking this line as the header and skipping those above it`);
  for (const { name, spoiler } of columns) {
    if (spoiler)
      note(
        `${file.path}:${spoiler.line}: column [${name}] is loaded as text, since [${spoiler.cell}] is unlike its other values`,
      );
  }
  return rows(file, layout, columns);
}
