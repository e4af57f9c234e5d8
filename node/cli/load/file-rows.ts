import { extname } from "node:path";
import { csvRows, type CsvOptions } from "./csv-rows.js";
import { jsonRows, ndjsonRows } from "./json-rows.js";
import { jsonRow, type Row } from "./row.js";
import type { TextFile } from "./text-file.js";

export type Format = "ndjson" | "json" | "csv";

const JSON_START = /^\s*(\{|\[\s*[{\]])/;
const BULK_ACTION = /^\s*\{\s*"(index|create)"\s*:\s*\{\s*(\}\s*\}|"_(index|id|type)")/;

function formatOf(path: string, head: string): Format {
  const extension = extname(path).toLowerCase();
  if (extension === ".csv" || extension === ".tsv") return "csv";
  if (![".json", ".ndjson", ".jsonl"].includes(extension) && !JSON_START.test(head)) return "csv";
  if (head.trimStart().startsWith("[")) return "json";
  // The first line may be the very one that is broken. In an indented object, whole objects do not start a line.
  const lines = head.split("\n", 100);
  return lines.some((line) => line.startsWith("{") && "json" in jsonRow(0, line)) ? "ndjson" : "json";
}

/** Works out how to read a file, or throws an error that names what is unclear. The rows are read as they are taken. */
export async function fileRows(
  file: TextFile,
  options: CsvOptions & { readonly format?: Format },
  note: (message: string) => void,
): Promise<AsyncIterable<Row> | Row[]> {
  const head = await file.head();
  if (head.includes("\0")) throw file.error("not UTF-8 text: it has NUL bytes, as UTF-16 and binary files do");
  if (!options.format && BULK_ACTION.test(head)) {
    throw file.error(
      "this is a bulk request with action lines: POST it to _bulk, or pass --format ndjson to load every line",
    );
  }
  const format = options.format ?? formatOf(file.path, head);
  if (format === "csv") return csvRows(file, head, options, note);
  return format === "json" ? jsonRows(file) : ndjsonRows(file);
}
