import { illegalArgument } from "../../base/errors.js";
import { formatBytes, KIB } from "../../base/units.js";
import { matchesWildcard } from "../../base/wildcard.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { choiceParameter } from "../checked-parameters.js";
import { formatDuration, TIME_UNITS } from "../human-units.js";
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
  /** The value is a duration in milliseconds. */
  readonly millis?: boolean;
  /** Digits to show after the point. */
  readonly decimals?: number;
  /** Shown only if `h` asks for it. */
  readonly extra?: boolean;
  /** The parameter that makes an extra column one of the default ones. */
  readonly shownBy?: string;
}

export interface CatTable<Row> {
  readonly paths: readonly string[];
  readonly privilege: Route["privilege"];
  readonly share?: Route["share"];
  readonly params?: readonly string[];
  readonly columns: readonly Column<Row>[];
  /** The rows in their default order. */
  rows(request: RestRequest, node: NodeServices, needs: ColumnTest<Row>): readonly Row[] | Promise<readonly Row[]>;
}

/** Whether one of these columns is shown or sorted by. If not, no other node has to be asked for their values. */
export type ColumnTest<Row> = (columns: readonly Column<Row>[]) => boolean;

export type ColumnFlags = Omit<Column<unknown>, "names" | "description" | "value">;

type Shown<Row> = readonly [header: string, column: Column<Row>];

interface Order<Row> {
  readonly column: Column<Row>;
  readonly direction: number;
}

interface Units {
  readonly bytes: string | undefined;
  readonly time: keyof typeof TIME_UNITS | undefined;
}

export const EXTRA = { extra: true };
export const BYTES = { bytes: true };
export const MILLIS = { millis: true };

const BYTE_UNITS = ["b", "kb", "mb", "gb", "tb", "pb"];
const CLOCK_COLUMNS = ["epoch", "timestamp"];

/** `names` is the column's name and abbreviations, separated by spaces. */
export function column<Row>(
  names: string,
  description: string,
  value: (row: Row) => Cell,
  flags: ColumnFlags = {},
): Column<Row> {
  return { names: names.split(" "), description, value, ...flags };
}

export function catRoute<Row>(table: CatTable<Row>): Route {
  return {
    methods: ["GET"],
    privilege: table.privilege,
    share: table.share,
    paths: table.paths,
    params: ["v", "h", "s", "help", "format", "bytes", "time", "local", ...MASTER_PARAMS, ...(table.params ?? [])],
    async handle(request, node) {
      const { params } = request;
      if (params.boolean("help")) return { text: help(table.columns) };
      const shown = shownColumns(table.columns, params);
      const orders = (params.list("s") ?? []).map((key) => parseOrder(table.columns, key));
      const used = new Set([...shown.map(([, column]) => column), ...orders.map(({ column }) => column)]);
      const rows = await table.rows(request, node, (columns) => columns.some((column) => used.has(column)));
      return render(request, shown, sorted(rows, orders));
    },
  };
}

function help<Row>(columns: readonly Column<Row>[]): string {
  return align(
    columns.map(({ names: [name, ...short], description }) => [name, "|", short.join(","), "|", description]),
    [],
  );
}

async function render<Row>(
  request: RestRequest,
  shown: readonly Shown<Row>[],
  rows: readonly Row[],
): Promise<RestResponse> {
  const { params } = request;
  const units: Units = {
    bytes: choiceParameter(params, "bytes", [...BYTE_UNITS, "k", "m", "g", "t", "p"]),
    time: choiceParameter(params, "time", Object.keys(TIME_UNITS) as (keyof typeof TIME_UNITS)[]),
  };
  const lines = rows.map((row) => shown.map(([, column]) => cellText(column.value(row), column, units)));
  const headers = shown.map(([header]) => header);
  const format =
    choiceParameter(params, "format", ["json", "yaml", "text", "txt"]) ?? acceptedFormat(request.header("accept"));
  if (format === "json" || format === "yaml") {
    const json = lines.map((cells) => Object.fromEntries(cells.map((cell, i) => [headers[i], cell ?? null])));
    if (format === "json") return { json };
    const { stringify } = await import("yaml");
    return {
      text: stringify(json, { defaultStringType: "QUOTE_DOUBLE", defaultKeyType: "PLAIN" }),
      mediaType: "application/yaml",
    };
  }
  const numeric = shown.map(([, { value }]) => rows.some((row) => typeof value(row) === "number"));
  return { text: align(params.boolean("v") ? [headers, ...lines] : lines, numeric) };
}

/** Clients list both `text/plain` and JSON for these routes, and expect text. */
function acceptedFormat(accept = ""): string | undefined {
  return accept.includes("text/plain") ? undefined : ["json", "yaml"].find((format) => accept.includes(format));
}

/** Each under the name by which it was asked for. As in Elasticsearch, a name that fits no column is passed over. */
function shownColumns<Row>(columns: readonly Column<Row>[], params: Parameters): Shown<Row>[] {
  const named = (column: Column<Row>): Shown<Row> => [column.names[0], column];
  const requested = params.list("h");
  if (!requested?.length) {
    const hidden = params.boolean("ts") === false ? CLOCK_COLUMNS : [];
    const isDefault = ({ extra, shownBy }: Column<Row>): boolean => !extra || (!!shownBy && !!params.boolean(shownBy));
    return columns.filter((column) => isDefault(column) && !hidden.includes(column.names[0])).map(named);
  }
  const shown = requested.flatMap((pattern) => {
    const matches = columns.filter(({ names }) => names.some((name) => matchesWildcard(pattern, name)));
    return pattern.includes("*") ? matches.map(named) : matches.map((match) => [pattern, match] as const);
  });
  if (!params.boolean("pri")) return shown;
  const ofPrimaries = ([, { names }]: Shown<Row>): Shown<Row>[] =>
    columns.filter((other) => other.names[0] === `pri.${names[0]}`).map(named);
  return shown.flatMap((entry) => [entry, ...ofPrimaries(entry)]);
}

function parseOrder<Row>(columns: readonly Column<Row>[], key: string): Order<Row> {
  const name = key.replace(/:(asc|desc)$/, "");
  const column = columns.find(({ names }) => names.includes(name));
  if (!column) throw illegalArgument(`Unable to sort by unknown sort key \`${name}\``);
  return { column, direction: key.endsWith(":desc") ? -1 : 1 };
}

function sorted<Row>(rows: readonly Row[], orders: readonly Order<Row>[]): readonly Row[] {
  return rows.toSorted((a, b) =>
    orders.reduce(
      (order, { column: { value }, direction }) => order || direction * compareCells(value(a), value(b)),
      0,
    ),
  );
}

function compareCells(a: Cell, b: Cell): number {
  if (a === b) return 0;
  return a === undefined || (b !== undefined && a < b) ? -1 : 1;
}

function cellText(cell: Cell, { bytes, millis, decimals }: ColumnFlags, units: Units): string | undefined {
  if (typeof cell !== "number") return cell;
  if (millis) return units.time ? String(Math.floor(cell / TIME_UNITS[units.time])) : formatDuration(cell);
  if (!bytes) return decimals === undefined ? String(cell) : cell.toFixed(decimals);
  const unit = units.bytes;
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
