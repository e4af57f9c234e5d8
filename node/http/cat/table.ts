import { illegalArgument } from "../../base/errors.js";
import { formatBytes, KIB } from "../../base/units.js";
import { matchesWildcard } from "../../base/wildcard.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { choiceParameter } from "../choice-parameter.js";
import { MASTER_PARAMS } from "../indices-options.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../route.js";

type Cell = string | number | undefined;

export interface Column<Row> {
  /** Its name, and then its abbreviations. */
  readonly names: readonly string[];
  readonly description: string;
  readonly value: (row: Row) => Cell;
  /** The value is a size. */
  readonly bytes?: boolean;
  /** Shown only if `h` asks for it. */
  readonly extra?: boolean;
}

export interface CatTable<Row> {
  readonly paths: readonly string[];
  readonly params?: readonly string[];
  readonly columns: readonly Column<Row>[];
  /** The rows in their default order. */
  rows(params: Parameters, node: NodeServices): readonly Row[] | Promise<readonly Row[]>;
}

const BYTE_UNITS = ["b", "kb", "mb", "gb", "tb", "pb"];
const CLOCK_COLUMNS = ["epoch", "timestamp"];

/** `names` is the column's name and abbreviations, separated by spaces. */
export function column<Row>(
  names: string,
  description: string,
  value: (row: Row) => Cell,
  flags: Pick<Column<Row>, "bytes" | "extra"> = {},
): Column<Row> {
  return { names: names.split(" "), description, value, ...flags };
}

export function catRoute<Row>(table: CatTable<Row>): Route {
  return {
    methods: ["GET"],
    paths: table.paths,
    params: ["v", "h", "s", "help", "format", "bytes", "local", ...MASTER_PARAMS, ...(table.params ?? [])],
    async handle(request, node) {
      if (request.params.boolean("help")) return { text: help(table.columns) };
      return render(request, table.columns, await table.rows(request.params, node));
    },
  };
}

function help<Row>(columns: readonly Column<Row>[]): string {
  return align(
    columns.map(({ names: [name, ...short], description }) => [name, "|", short.join(","), "|", description]),
    [],
  );
}

function render<Row>(request: RestRequest, columns: readonly Column<Row>[], rows: readonly Row[]): RestResponse {
  const { params } = request;
  const shown = shownColumns(columns, params);
  const unit = choiceParameter(params, "bytes", [...BYTE_UNITS, "k", "m", "g", "t", "p"]);
  const lines = sorted(rows, columns, params.list("s") ?? []).map((row) =>
    shown.map(([, { value, bytes }]) => cellText(value(row), bytes, unit)),
  );
  const headers = shown.map(([header]) => header);
  const format = choiceParameter(params, "format", ["json", "text", "txt"]);
  if (format ? format === "json" : prefersJson(request.header("accept"))) {
    return { json: lines.map((cells) => Object.fromEntries(cells.map((cell, i) => [headers[i], cell ?? null]))) };
  }
  const numeric = shown.map(([, { value }]) => rows.some((row) => typeof value(row) === "number"));
  return { text: align(params.boolean("v") ? [headers, ...lines] : lines, numeric) };
}

/** Clients list both `text/plain` and JSON for these routes, and expect text. */
function prefersJson(accept = ""): boolean {
  return accept.includes("json") && !accept.includes("text/plain");
}

/** Each under the name by which it was asked for. As in Elasticsearch, a name that fits no column is passed over. */
function shownColumns<Row>(columns: readonly Column<Row>[], params: Parameters): (readonly [string, Column<Row>])[] {
  const named = (column: Column<Row>): readonly [string, Column<Row>] => [column.names[0], column];
  const requested = params.list("h");
  if (!requested?.length) {
    const hidden = params.boolean("ts") === false ? CLOCK_COLUMNS : [];
    return columns.filter(({ extra, names }) => !extra && !hidden.includes(names[0])).map(named);
  }
  return requested.flatMap((pattern) => {
    const matches = columns.filter(({ names }) => names.some((name) => matchesWildcard(pattern, name)));
    return pattern.includes("*") ? matches.map(named) : matches.map((match) => [pattern, match] as const);
  });
}

function sorted<Row>(rows: readonly Row[], columns: readonly Column<Row>[], keys: readonly string[]): readonly Row[] {
  const orders = keys.map((key) => {
    const name = key.replace(/:(asc|desc)$/, "");
    const value = columns.find(({ names }) => names.includes(name))?.value;
    if (!value) throw illegalArgument(`Unable to sort by unknown sort key \`${name}\``);
    return { value, direction: key.endsWith(":desc") ? -1 : 1 };
  });
  return rows.toSorted((a, b) =>
    orders.reduce((order, { value, direction }) => order || direction * compareCells(value(a), value(b)), 0),
  );
}

function compareCells(a: Cell, b: Cell): number {
  if (a === b) return 0;
  return a === undefined || (b !== undefined && a < b) ? -1 : 1;
}

function cellText(cell: Cell, isSize: boolean | undefined, unit: string | undefined): string | undefined {
  if (!isSize || typeof cell !== "number") return cell?.toString();
  if (unit === undefined) return formatBytes(cell);
  return String(Math.floor(cell / KIB ** BYTE_UNITS.findIndex((name) => name.startsWith(unit))));
}

function align(lines: readonly (readonly (string | undefined)[])[], toRight: readonly boolean[]): string {
  const widths =
    lines.at(0)?.map((_, i) => lines.reduce((width, cells) => Math.max(width, cells[i]?.length ?? 0), 0)) ?? [];
  const pad = (cell: string | undefined, i: number): string => {
    const text = cell ?? "";
    return toRight[i] ? text.padStart(widths[i]) : i === widths.length - 1 ? text : text.padEnd(widths[i]);
  };
  return lines.map((cells) => `${cells.map(pad).join(" ")}\n`).join("");
}
