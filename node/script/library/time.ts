import { DAY, daysInMonth, HOUR, MINUTE, SECOND } from "../../mapping/dates/calendar.js";
import type { DateFieldName } from "../../mapping/dates/date-fields.js";
import { instantFromNanos, instantToNanos } from "../../mapping/dates/date-format.js";
import { UTC, type TimeZone } from "../../mapping/dates/time-zone.js";
import { as, asInt, asLong, asString } from "../casts.js";
import type { Value } from "../values.js";
import { Formatter, instantAt, isoFormatter, zoneOf } from "./date-formats.js";
import { javaClass, mapTable, type JavaClass } from "./java-class.js";
import { enumConstants, Named } from "./objects.js";
import {
  dateError,
  Duration,
  localMillis,
  nanosOf,
  printOffset,
  Temporal,
  UNIT_NAMES,
  Zone,
  type TemporalKind,
} from "./temporal.js";

const MONTHS = enumConstants(
  "Month",
  "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER",
);
const WEEKDAYS = enumConstants("DayOfWeek", "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY");

/** By the name in `getX` and `withX`. */
const PROPERTIES = {
  Year: "year",
  DayOfMonth: "day",
  DayOfYear: "dayOfYear",
  Hour: "hour",
  Minute: "minute",
  Second: "second",
  Nano: "nano",
} as const;
/** By the name of a `ChronoField` or one of `IsoFields`. */
const FIELDS: Record<string, DateFieldName> = {
  YEAR: "year",
  MONTH_OF_YEAR: "month",
  DAY_OF_MONTH: "day",
  DAY_OF_YEAR: "dayOfYear",
  DAY_OF_WEEK: "weekday",
  HOUR_OF_DAY: "hour",
  MINUTE_OF_HOUR: "minute",
  SECOND_OF_MINUTE: "second",
  NANO_OF_SECOND: "nano",
};
const READ_ONLY_FIELDS: Record<string, (self: Temporal) => number> = {
  MILLI_OF_SECOND: ({ time }) => time.millisOfDay % SECOND,
  MILLI_OF_DAY: ({ time }) => time.millisOfDay,
  SECOND_OF_DAY: ({ time }) => Math.floor(time.millisOfDay / SECOND),
  MINUTE_OF_DAY: ({ time }) => Math.floor(time.millisOfDay / MINUTE),
  EPOCH_DAY: ({ time }) => time.days,
  INSTANT_SECONDS: ({ instant }) => Math.floor(instant.millis / SECOND),
  QUARTER_OF_YEAR: (self) => self.field("quarter"),
  WEEK_OF_WEEK_BASED_YEAR: (self) => self.field("week"),
  WEEK_BASED_YEAR: (self) => self.field("weekYear"),
};
const CHRONO_FIELDS = enumConstants("ChronoField", Object.keys({ ...FIELDS, ...READ_ONLY_FIELDS }).join(" "));

function nameOf(className: string, value: Value): string {
  const { name, className: actual } = as(Named, value);
  if (actual !== className) throw dateError(`[${name}] is not a ${className}`);
  return name;
}

function readField(self: Temporal, field: Value): number {
  const name = nameOf("ChronoField", field);
  return name in FIELDS ? self.field(FIELDS[name]) : READ_ONLY_FIELDS[name](self);
}

function named<Member>(table: Record<string, Member>, rename: (name: string) => string): Record<string, Member> {
  return Object.fromEntries(Object.entries(table).map(([name, member]) => [rename(name), member]));
}

const unitOf = (unit: Value): string => nameOf("ChronoUnit", unit);
const UNITS = Object.fromEntries(
  "Nanos Millis Seconds Minutes Hours Days Weeks Months Years".split(" ").map((name) => [name, name.toUpperCase()]),
);
const weekdayOf = (self: Temporal): Value => Object.values(WEEKDAYS)[self.field("weekday") - 1];
const zoneArgument = (zone: Value): TimeZone => as(Zone, zone).zone;
const offsetZone = (millis: number): Zone => new Zone(zoneOf(printOffset(millis)));
const order = (self: Temporal, other: Value): number => self.compareTo(as(Temporal, other));
const seconds = (self: Temporal): bigint => BigInt(Math.floor(self.instant.millis / SECOND));
const millis = (self: Temporal): bigint => BigInt(self.instant.millis);

function shifts(verb: string, sign: bigint): JavaClass<Temporal>["methods"] {
  return {
    ...named(
      mapTable(UNITS, (unit) => (self: Temporal, count: Value) => self.plus(sign * asLong(count), unit)),
      (name) => verb + name,
    ),
    [verb]: [
      (self, duration) => self.plus(sign * as(Duration, duration).nanos, "NANOS"),
      (self, count, unit) => self.plus(sign * asLong(count), unitOf(unit)),
    ],
  };
}

/** The same instant, as another class shows it in `zone`. */
function convert({ instant }: Temporal, kind: TemporalKind, zone: TimeZone): Temporal {
  const zoned = new Temporal(kind, instant, kind === "Instant" ? UTC : zone);
  if (kind === "OffsetDateTime") return new Temporal(kind, instant, offsetZone(zoned.offset).zone);
  return kind.startsWith("Local") ? Temporal.showing(kind, zoned.local, instant.nanos) : zoned;
}

/** What has a zone keeps its instant, and what has none keeps the time that it shows. */
function inZone(self: Temporal, kind: TemporalKind, zone: Value): Temporal {
  if (!self.className.startsWith("Local")) return convert(self, kind, zoneArgument(zone));
  return convert(
    Temporal.showing("ZonedDateTime", self.local, self.instant.nanos, zoneArgument(zone)),
    kind,
    zoneArgument(zone),
  );
}

function fromParts(kind: TemporalKind, values: Value[], zone = UTC): Temporal {
  const parts = values.map((value) => (value instanceof Named ? value.ordinal + 1 : asInt(value)));
  return Temporal.showing(kind, localMillis(parts), (parts.at(6) ?? 0) % 1e6, zone);
}

function temporalClass(kind: TemporalKind, statics: JavaClass["statics"]): JavaClass {
  return javaClass({
    name: kind,
    parents: ["Temporal", "TemporalAccessor", "Comparable"],
    statics: {
      parse: [
        (text) => isoFormatter(kind).parse(asString(text), kind),
        (text, format) => as(Formatter, format).parse(asString(text), kind),
      ],
      from: (value) => convert(as(Temporal, value), kind, as(Temporal, value).zone),
      ofInstant: (instant, zone) => convert(as(Temporal, instant), kind, zoneArgument(zone)),
      ...statics,
    },
  });
}

function calendarEnum(name: string, constants: Record<string, Named>): JavaClass {
  return javaClass<Named>({
    name,
    parents: ["Enum"],
    constants,
    statics: {
      of(number) {
        const constant = Object.values(constants).find(({ ordinal }) => ordinal + 1 === asInt(number));
        if (!constant) throw dateError(`Invalid value for ${name}: ${asInt(number)}`);
        return constant;
      },
    },
    methods: {
      getValue: ({ ordinal }) => ordinal + 1,
      getDisplayName(self, style, locale) {
        nameOf("Locale", locale);
        const length = { SHORT: 3, NARROW: 1 }[nameOf("TextStyle", style)];
        return (self.name[0] + self.name.slice(1).toLowerCase()).slice(0, length);
      },
    },
  });
}

const DURATION_UNITS = Object.fromEntries(Object.entries(UNITS).slice(0, 6));
const nanosIn = (duration: Value): bigint => as(Duration, duration).nanos;

export const TIME_CLASSES = [
  javaClass({ name: "TemporalAccessor" }),
  javaClass<Temporal>({
    name: "Temporal",
    methods: {
      ...named(
        mapTable(PROPERTIES, (field) => (self: Temporal) => self.field(field)),
        (name) => `get${name}`,
      ),
      ...named(
        mapTable(
          { ...PROPERTIES, Month: "month" as const },
          (field) => (self: Temporal, value: Value) => self.withField(field, asInt(value)),
        ),
        (name) => `with${name}`,
      ),
      ...shifts("plus", 1n),
      ...shifts("minus", -1n),
      get: (self, field) => readField(self, field) | 0,
      getLong: (self, field) => BigInt(readField(self, field)),
      with(self, field, value) {
        const name = nameOf("ChronoField", field);
        if (!(name in FIELDS)) throw dateError(`Unsupported field: ${name}`);
        return self.withField(FIELDS[name], Number(asLong(value)));
      },
      getMonth: (self) => Object.values(MONTHS)[self.field("month") - 1],
      getMonthValue: (self) => self.field("month"),
      getDayOfWeek: weekdayOf,
      getDayOfWeekEnum: weekdayOf,
      getZone: (self) => new Zone(self.zone),
      getOffset: (self) => offsetZone(self.offset),
      getEpochSecond: seconds,
      toEpochSecond: [seconds, (self, offset) => seconds(inZone(self, "Instant", offset))],
      getMillis: millis,
      toEpochMilli: millis,
      toEpochDay: ({ time }) => BigInt(time.days),
      lengthOfMonth: ({ time }) => daysInMonth(time.year, time.month),
      isLeapYear: ({ time }) => daysInMonth(time.year, 2) === 29,
      isBefore: (self, other) => order(self, other) < 0,
      isAfter: (self, other) => order(self, other) > 0,
      isEqual: (self, other) => order(self, other) === 0,
      until: (self, other, unit) => self.until(as(Temporal, other), unitOf(unit)),
      truncatedTo: (self, unit) => self.truncatedTo(unitOf(unit)),
      format: (self, format) => as(Formatter, format).format(self),
      toInstant: [(self) => convert(self, "Instant", UTC), (self, offset) => inZone(self, "Instant", offset)],
      toLocalDate: (self) => convert(self, "LocalDate", self.zone),
      toLocalTime: (self) => convert(self, "LocalTime", self.zone),
      toLocalDateTime: (self) => convert(self, "LocalDateTime", self.zone),
      toOffsetDateTime: (self) => convert(self, "OffsetDateTime", self.zone),
      toZonedDateTime: (self) => convert(self, "ZonedDateTime", self.zone),
      atZone: (self, zone) => inZone(self, "ZonedDateTime", zone),
      atOffset: (self, zone) => inZone(self, "OffsetDateTime", zone),
      atStartOfDay: [
        (self) => convert(self, "LocalDateTime", UTC),
        (self, zone) => inZone(self, "ZonedDateTime", zone),
      ],
      withZoneSameInstant: (self, zone) => inZone(self, "ZonedDateTime", zone),
      withZoneSameLocal: (self, zone) => inZone(convert(self, "LocalDateTime", self.zone), "ZonedDateTime", zone),
    },
  }),
  temporalClass("Instant", {
    now: () => instantAt(Date.now()),
    ofEpochMilli: (count) => instantAt(Number(asLong(count))),
    ofEpochSecond: [
      (count) => instantAt(Number(asLong(count)) * SECOND),
      (count, nanos) => new Temporal("Instant", instantFromNanos(asLong(count) * nanosOf("SECONDS") + asLong(nanos))),
    ],
  }),
  temporalClass("ZonedDateTime", {
    of: [
      (local, zone) => inZone(as(Temporal, local), "ZonedDateTime", zone),
      (y, m, d, hour, minute, second, nano, zone) =>
        fromParts("ZonedDateTime", [y, m, d, hour, minute, second, nano], zoneArgument(zone)),
    ],
  }),
  temporalClass("OffsetDateTime", { of: (local, zone) => inZone(as(Temporal, local), "OffsetDateTime", zone) }),
  temporalClass("LocalDateTime", {
    of: [
      (y, m, d, hour, minute) => fromParts("LocalDateTime", [y, m, d, hour, minute]),
      (y, m, d, hour, minute, second) => fromParts("LocalDateTime", [y, m, d, hour, minute, second]),
      (y, m, d, hour, minute, second, nano) => fromParts("LocalDateTime", [y, m, d, hour, minute, second, nano]),
    ],
  }),
  temporalClass("LocalDate", {
    of: (y, m, d) => fromParts("LocalDate", [y, m, d]),
    ofEpochDay: (days) => Temporal.showing("LocalDate", Number(asLong(days)) * DAY),
  }),
  temporalClass("LocalTime", {
    of: [
      (hour, minute) => fromParts("LocalTime", [1970, 1, 1, hour, minute]),
      (hour, minute, second) => fromParts("LocalTime", [1970, 1, 1, hour, minute, second]),
    ],
  }),
  javaClass<Duration>({
    name: "Duration",
    parents: ["Comparable"],
    constants: { ZERO: new Duration(0n) },
    statics: {
      ...named(
        mapTable(DURATION_UNITS, (unit) => (count: Value) => new Duration(asLong(count) * nanosOf(unit))),
        (name) => `of${name}`,
      ),
      of: (count, unit) => new Duration(asLong(count) * nanosOf(unitOf(unit))),
      between: (from, to) =>
        new Duration(instantToNanos(as(Temporal, to).instant) - instantToNanos(as(Temporal, from).instant)),
    },
    methods: {
      ...named(
        mapTable(
          DURATION_UNITS,
          (unit) =>
            ({ nanos }: Duration) =>
              BigInt.asIntN(64, nanos / nanosOf(unit)),
        ),
        (name) => `to${name}`,
      ),
      getSeconds: ({ nanos }) => BigInt.asIntN(64, (nanos < 0n ? nanos - 999_999_999n : nanos) / nanosOf("SECONDS")),
      plus: ({ nanos }, other) => new Duration(nanos + nanosIn(other)),
      minus: ({ nanos }, other) => new Duration(nanos - nanosIn(other)),
      multipliedBy: ({ nanos }, factor) => new Duration(nanos * asLong(factor)),
      abs: ({ nanos }) => new Duration(nanos < 0n ? -nanos : nanos),
      negated: ({ nanos }) => new Duration(-nanos),
      isNegative: ({ nanos }) => nanos < 0n,
      isZero: ({ nanos }) => nanos === 0n,
    },
  }),
  javaClass<Zone>({
    name: "ZoneId",
    statics: { of: (id) => new Zone(zoneOf(asString(id))), systemDefault: () => new Zone(UTC) },
    methods: { getId: ({ zone }) => zone.id },
  }),
  javaClass<Zone>({
    name: "ZoneOffset",
    parents: ["ZoneId"],
    constants: { UTC: new Zone(UTC) },
    statics: {
      of: (id) => new Zone(zoneOf(asString(id))),
      ofHours: (hours) => offsetZone(asInt(hours) * HOUR),
      ofHoursMinutes: (hours, minutes) => offsetZone(asInt(hours) * HOUR + asInt(minutes) * MINUTE),
      ofTotalSeconds: (count) => offsetZone(asInt(count) * SECOND),
    },
    methods: { getTotalSeconds: ({ zone }) => (zone.offsetAt(0) / SECOND) | 0 },
  }),
  javaClass<Named>({
    name: "ChronoUnit",
    parents: ["Enum"],
    constants: enumConstants("ChronoUnit", UNIT_NAMES.join(" ")),
    methods: {
      between: ({ name }, from, to) => as(Temporal, from).until(as(Temporal, to), name),
      getDuration: ({ name }) => new Duration(nanosOf(name)),
    },
  }),
  javaClass({ name: "ChronoField", parents: ["Enum"], constants: CHRONO_FIELDS }),
  javaClass({ name: "IsoFields", constants: CHRONO_FIELDS }),
  javaClass({ name: "TextStyle", parents: ["Enum"], constants: enumConstants("TextStyle", "FULL SHORT NARROW") }),
  calendarEnum("Month", MONTHS),
  calendarEnum("DayOfWeek", WEEKDAYS),
];
