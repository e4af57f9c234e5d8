/** The values of `java.time`, and the arithmetic on them. */
import {
  addUnits,
  DAY,
  daysInMonth,
  epochDay,
  HOUR,
  MINUTE,
  modulo,
  SECOND,
  UNIT_MILLIS,
} from "../../mapping/dates/calendar.js";
import {
  DATE_FIELDS,
  localTime,
  type DateFieldName,
  type Instant,
  type LocalTime,
} from "../../mapping/dates/date-fields.js";
import { dateFormat, instantFromNanos, instantToNanos } from "../../mapping/dates/date-format.js";
import { toUtc, UTC, type TimeZone } from "../../mapping/dates/time-zone.js";
import { meter, Thrown } from "../meter.js";
import { JavaObject } from "../values.js";

export type TemporalKind = "Instant" | "ZonedDateTime" | "OffsetDateTime" | "LocalDateTime" | "LocalDate" | "LocalTime";

const MAX_MILLIS = 8.6e15;
const pad = (value: number, width = 2): string => String(value).padStart(width, "0");

export function dateError(reason: string): Thrown {
  return new Thrown("DateTimeException", reason);
}

export function printOffset(offset: number): string {
  if (offset === 0) return "Z";
  const size = Math.abs(offset);
  const seconds = size % MINUTE === 0 ? "" : `:${pad((size % MINUTE) / SECOND)}`;
  return `${offset < 0 ? "-" : "+"}${pad(Math.floor(size / HOUR))}:${pad(Math.floor(size / MINUTE) % 60)}${seconds}`;
}

/** A local date or time is held as the instant at which UTC shows it. */
export class Temporal extends JavaObject {
  constructor(
    readonly className: TemporalKind,
    readonly instant: Instant,
    readonly zone: TimeZone = UTC,
  ) {
    super();
    meter.allocate(96);
    meter.spend(zone.fixedOffset === undefined ? 40 : 10);
    if (!(Math.abs(instant.millis) <= MAX_MILLIS)) throw dateError("Instant exceeds minimum or maximum instant");
  }

  /** The one that shows `local` on the clocks of `zone`. */
  static showing(kind: TemporalKind, local: number, nanos = 0, zone = UTC, offset?: number): Temporal {
    if (kind === "LocalDate") return new Temporal(kind, { millis: local - modulo(local, DAY), nanos: 0 });
    return new Temporal(
      kind,
      { millis: kind === "LocalTime" ? modulo(local, DAY) : toUtc(zone, local, offset), nanos },
      zone,
    );
  }

  get time(): LocalTime {
    return localTime(this.instant, this.zone);
  }

  get offset(): number {
    return this.zone.offsetAt(this.instant.millis);
  }

  get local(): number {
    return this.instant.millis + this.offset;
  }

  withLocal(local: number, nanos = this.instant.nanos): Temporal {
    return Temporal.showing(this.className, local, nanos, this.zone, this.offset);
  }

  field(name: DateFieldName): number {
    return DATE_FIELDS[name].of(this.time);
  }

  /** `unit` is the name of a `ChronoUnit`. Days and longer units follow the calendar, and shorter ones the clock. */
  plus(count: bigint, unit: string): Temporal {
    const months = UNIT_MONTHS.get(unit);
    if (months) return this.withLocal(addUnits(this.local, "month", Number(count) * months));
    if (unit === "DAYS" || unit === "WEEKS")
      return this.withLocal(this.local + Number((count * nanosOf(unit)) / 1_000_000n));
    const instant = instantFromNanos(instantToNanos(this.instant) + count * nanosOf(unit));
    return this.className.startsWith("Local")
      ? this.withLocal(instant.millis, instant.nanos)
      : new Temporal(this.className, instant, this.zone);
  }

  until(other: Temporal, unit: string): bigint {
    const end = new Temporal(other.className, other.instant, this.zone);
    const localNanos = ({ local, instant }: Temporal): bigint =>
      instantToNanos({ millis: local, nanos: instant.nanos });
    if (unit === "DAYS" || unit === "WEEKS") return (localNanos(end) - localNanos(this)) / nanosOf(unit);
    const months = UNIT_MONTHS.get(unit);
    if (!months) return BigInt.asIntN(64, (instantToNanos(end.instant) - instantToNanos(this.instant)) / nanosOf(unit));
    // With every month 32 days long, division counts the whole ones.
    const packed = ({ year, month, day, millisOfDay }: LocalTime): number =>
      ((year * 12 + month) * 32 + day) * DAY + millisOfDay;
    return BigInt(Math.trunc((packed(end.time) - packed(this.time)) / (32 * DAY * months)));
  }

  truncatedTo(unit: string): Temporal {
    const nanos = UNIT_NANOS.get(unit);
    if (!nanos || unit === "WEEKS")
      throw new Thrown("UnsupportedTemporalTypeException", "Unit is too large to be used for truncation");
    const total = instantToNanos({ millis: this.local, nanos: this.instant.nanos });
    const { millis, nanos: rest } = instantFromNanos(total - (((total % nanos) + nanos) % nanos));
    return this.withLocal(millis, rest);
  }

  withField(name: DateFieldName, value: number): Temporal {
    const { year, month, millisOfDay } = this.time;
    checkField(name, value);
    if (name === "year" || name === "month")
      return this.plus(BigInt(name === "year" ? 12 * (value - year) : value - month), "MONTHS");
    if (name === "day") return this.withLocal(localMillis([year, month, value]) + millisOfDay);
    if (name === "nano")
      return this.withLocal(this.local - (millisOfDay % SECOND) + Math.floor(value / 1e6), value % 1e6);
    const step = name === "hour" || name === "minute" || name === "second" ? UNIT_MILLIS[name] : DAY;
    return this.withLocal(this.local + (value - this.field(name)) * step);
  }

  override key(): string {
    return this.text();
  }

  override compareTo({ instant }: Temporal): number {
    return Math.sign(this.instant.millis - instant.millis || this.instant.nanos - instant.nanos);
  }

  override numeric(): number {
    return this.instant.millis;
  }

  override plain(): string {
    if (this.className !== "ZonedDateTime" && this.className !== "Instant") return this.text();
    return dateFormat("strict_date_optional_time_nanos").print(this.instant, this.zone);
  }

  override text(): string {
    return this.iso(this.className, this.className !== "Instant");
  }

  /** `terse` is the form of `toString`, which leaves out seconds of 0. */
  iso(kind: TemporalKind, terse: boolean): string {
    const { year, month, day, nanoOfSecond, offset } = this.time;
    const date = `${year > 9999 ? "+" : year < 0 ? "-" : ""}${pad(Math.abs(year), 4)}-${pad(month)}-${pad(day)}`;
    const zeros = terse || kind === "Instant" ? /(000)+$/ : /0+$/;
    const fraction = nanoOfSecond === 0 ? "" : `.${pad(nanoOfSecond, 9).replace(zeros, "")}`;
    const seconds = `:${pad(this.field("second"))}${fraction}`;
    const time = `${pad(this.field("hour"))}:${pad(this.field("minute"))}${terse && seconds === ":00" ? "" : seconds}`;
    if (kind === "LocalDate" || kind === "LocalTime") return kind === "LocalDate" ? date : time;
    const region = kind === "ZonedDateTime" && this.zone.id !== printOffset(offset) ? `[${this.zone.id}]` : "";
    return `${date}T${time}${kind === "LocalDateTime" ? "" : printOffset(offset)}${region}`;
  }
}

const UNIT_NANOS = new Map(
  Object.entries({
    NANOS: 1e-6,
    MICROS: 1e-3,
    MILLIS: 1,
    SECONDS: SECOND,
    MINUTES: MINUTE,
    HOURS: HOUR,
    HALF_DAYS: DAY / 2,
    DAYS: DAY,
    WEEKS: 7 * DAY,
  }).map(([unit, millis]) => [unit, BigInt(Math.round(millis * 1e6))]),
);
const UNIT_MONTHS = new Map(Object.entries({ MONTHS: 1, YEARS: 12, DECADES: 120, CENTURIES: 1200, MILLENNIA: 12_000 }));
export const UNIT_NAMES = [...UNIT_NANOS.keys(), ...UNIT_MONTHS.keys()];

export function nanosOf(unit: string): bigint {
  const nanos = UNIT_NANOS.get(unit);
  if (!nanos) throw new Thrown("UnsupportedTemporalTypeException", `Unsupported unit: ${unit}`);
  return nanos;
}

function checkField(name: DateFieldName, value: number): void {
  const { min, max } = DATE_FIELDS[name];
  if (value < min || value > max) throw dateError(`Invalid value for ${name} (valid values ${min} - ${max}): ${value}`);
}

const PARTS = ["year", "month", "day", "hour", "minute", "second", "nano"] as const;

/** From a year, a month, a day and as many finer parts as there are. */
export function localMillis(parts: readonly number[]): number {
  parts.forEach((value, i) => checkField(PARTS[i], value));
  const [year, month, day, hour = 0, minute = 0, second = 0, nano = 0] = parts;
  if (day > daysInMonth(year, month)) throw dateError(`Invalid date '${year}-${pad(month)}-${pad(day)}'`);
  return epochDay(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second * SECOND + Math.floor(nano / 1e6);
}

export class Duration extends JavaObject {
  readonly className = "Duration";

  constructor(readonly nanos: bigint) {
    super();
    if (BigInt.asIntN(94, nanos) !== nanos) throw new Thrown("ArithmeticException", "long overflow");
  }

  override key(): string {
    return String(this.nanos);
  }

  override compareTo({ nanos }: Duration): number {
    return Math.sign(Number(this.nanos - nanos));
  }

  override text(): string {
    const [sign, size] = this.nanos < 0n ? ["-", -this.nanos] : ["", this.nanos];
    const fraction = `.${pad(Number(size % 1_000_000_000n), 9)}`.replace(/\.?0*$/, "");
    const seconds = size / 1_000_000_000n;
    const parts = [`${seconds / 3600n}H`, `${(seconds / 60n) % 60n}M`, `${seconds % 60n}${fraction}S`];
    return `PT${parts.map((part) => (/^0[HMS]/.test(part) ? "" : sign + part)).join("") || "0S"}`;
  }
}

export class Zone extends JavaObject {
  readonly className: string;

  constructor(readonly zone: TimeZone) {
    super();
    this.className = /^(Z$|[+-])/.test(zone.id) ? "ZoneOffset" : "ZoneId";
  }

  override key(): string {
    return this.zone.id;
  }

  override text(): string {
    return this.zone.id;
  }
}
