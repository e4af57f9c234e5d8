/** The ways in which the cells of a CSV column can be read as something other than text. */

export interface Reading {
  readonly kind: "boolean" | "number" | "date";
  /** The option that picks it where a rival of its kind fits too, such as `--decimal point`. */
  readonly option?: string;
  /** The cell as JSON, or nothing if it cannot be read this way. */
  read(cell: string): string | undefined;
}

const MAX_LONG = 2n ** 63n - 1n;
const SPACE_GROUPS = " \u00a0\u202f'’";

/** A leading zero or plus sign marks a code, such as a postcode or a telephone number, which stays text. */
function numbers(option: string, mark: string, group: string): Reading {
  const whole = `0|[1-9]\\d*|[1-9]\\d{0,2}(?:[${group}${SPACE_GROUPS}]\\d{3})+`;
  const form = new RegExp(`^([-−]?)(${whole})?(?:[${mark}](\\d+))?([eE][+-]?\\d{1,2})?$`);
  return {
    kind: "number",
    option,
    read(cell) {
      const [, minus, grouped, fraction, exponent = ""] = form.exec(cell) ?? [];
      if (grouped === undefined && fraction === undefined) return undefined;
      const digits = grouped?.replace(/\D/g, "") ?? "0";
      if (digits.length > 19 || (digits.length === 19 && BigInt(digits) > MAX_LONG)) return undefined;
      return `${minus ? "-" : ""}${digits}${fraction === undefined ? "" : `.${fraction}`}${exponent}`;
    },
  };
}

const TIME =
  "(?:(?:T|,? )(?<hour>\\d\\d?):(?<minute>[0-5]\\d)(?::(?<second>[0-5]\\d(?:\\.\\d{1,9})?))?" +
  "(?:\\s?(?<half>[AP])M)?(?: ?(?<zone>Z|UTC|[+-]\\d\\d:?\\d\\d))?)?";
const MONTHS = "january february march april may june july august september october november december".split(" ");

function monthNumber(text: string): number {
  return Number(text) || MONTHS.findIndex((name) => name.startsWith(text.toLowerCase())) + 1;
}

function isoDate({
  year,
  month,
  day,
  hour,
  minute,
  second,
  half,
  zone,
}: Partial<Record<string, string>>): string | undefined {
  const two = (value: number): string => String(value).padStart(2, "0");
  const date = `${year}-${two(monthNumber(month ?? ""))}-${two(Number(day))}`;
  if (new Date(date).getUTCDate() !== Number(day)) return undefined;
  if (hour === undefined) return date;
  if (Number(hour) > (half ? 12 : 23)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === "P" ? 12 : 0) : Number(hour);
  return `${date}T${two(hours)}:${minute}:${second ?? "00"}${zone?.toUpperCase().replace("UTC", "Z") ?? ""}`;
}

/** Dates become ISO 8601, which a dynamic mapping recognises. */
function dates(layout: string, option?: string): Reading {
  const form = new RegExp(`^${layout}${TIME}$`, "i");
  return {
    kind: "date",
    option,
    read(cell) {
      const parts = form.exec(cell)?.groups;
      const date = parts && isoDate(parts);
      return date && `"${date}"`;
    },
  };
}

const YEAR = "(?<year>[12]\\d{3})";
const MONTH = "(?<month>0?[1-9]|1[0-2])";
const MONTH_NAME = "(?<month>[a-z]{3,9})\\.?";
const DAY = "(?<day>\\d\\d?)";

export const READINGS: readonly Reading[] = [
  { kind: "boolean", read: (cell) => (/^(true|false)$/i.test(cell) ? cell.toLowerCase() : undefined) },
  numbers("--decimal point", ".", ","),
  numbers("--decimal comma", ",", "."),
  dates(`${YEAR}[-/]${MONTH}[-/]${DAY}`),
  dates(`${DAY}[-/.]${MONTH}[-/.]${YEAR}`, "--date-order dmy"),
  dates(`${MONTH}[-/]${DAY}[-/]${YEAR}`, "--date-order mdy"),
  dates(`${DAY}[- ]${MONTH_NAME}[- ]${YEAR}`),
  dates(`${MONTH_NAME} ${DAY},? ${YEAR}`),
];

export function isTyped(cell: string): boolean {
  return READINGS.some((reading) => reading.read(cell) !== undefined);
}

const NO_VALUE = new Set(["-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"]);

/** What people and programs write for a missing number or date. In a column of text these are text. */
export function meansNoValue(cell: string): boolean {
  return cell.length <= 4 && NO_VALUE.has(cell.toLowerCase());
}
