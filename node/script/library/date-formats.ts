import { resolveFields, type ParsedFields } from "../../mapping/dates/date-fields.js";
import { dateFormat } from "../../mapping/dates/date-format.js";
import { compilePattern } from "../../mapping/dates/java-pattern.js";
import { findTimeZone, UTC, type TimeZone } from "../../mapping/dates/time-zone.js";
import { as, asLong, asString } from "../casts.js";
import { made, meter, Thrown } from "../meter.js";
import { JavaObject, type Value } from "../values.js";
import { javaClass, mapTable } from "./java-class.js";
import { dateError, printOffset, Temporal, Zone, type TemporalKind } from "./temporal.js";

interface Style {
  print(value: Temporal): string;
  /** Nothing if the text does not fit. */
  read(text: string): ParsedFields | undefined;
}

/** A `DateTimeFormatter`, or a `SimpleDateFormat`. */
export class Formatter extends JavaObject {
  constructor(
    readonly style: Style,
    public zone?: TimeZone,
    readonly className = "DateTimeFormatter",
  ) {
    super();
  }

  format(value: Temporal): string {
    meter.spend(50);
    const isMoved = this.zone && !value.className.startsWith("Local");
    return made(this.style.print(isMoved ? new Temporal("ZonedDateTime", value.instant, this.zone) : value));
  }

  parse(text: string, kind: TemporalKind): Temporal {
    meter.spend(100);
    const fields = this.style.read(text);
    const isLocal = kind.startsWith("Local");
    const zone = isLocal ? UTC : (fields?.zone ?? this.zone);
    const instant = fields && zone && resolveFields({ ...fields, zone }, zone, false);
    if (!instant) throw new Thrown("DateTimeParseException", `Text '${text}' could not be parsed`);
    if (isLocal) return Temporal.showing(kind, instant.millis, instant.nanos);
    const region = /\[([^[\]]+)]$/.exec(text)?.[1];
    return new Temporal(kind, instant, kind === "Instant" ? UTC : region ? zoneOf(region) : zone);
  }
}

export function zoneOf(id: string): TimeZone {
  meter.spend(id === "Z" || id === "UTC" ? 1 : 200);
  const zone = findTimeZone(id);
  if (!zone) throw dateError(`Unknown time-zone ID: ${id}`);
  return /^[+-]/.test(id) ? findTimeZone(printOffset(zone.offsetAt(0)))! : zone;
}

function patternStyle(pattern: string): Style {
  // This checks the pattern's length too.
  dateFormat(pattern);
  meter.spend(20 * pattern.length);
  meter.allocate(200 * pattern.length);
  const part = compilePattern(pattern, "java");
  return {
    print: ({ time }) => (meter.spend(pattern.length), part.print(time)),
    read(text) {
      const fields: ParsedFields = {};
      meter.spend(pattern.length);
      return part.parse(text, 0, fields, 0) === text.length ? fields : undefined;
    },
  };
}

const ISO_DATE = /^([+-]?\d{4,9})-(\d\d)-(\d\d)(?:T|$)/;
const ISO_TIME = /^(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?(Z|[+-]\d\d:\d\d)?(?:\[[^[\]]+])?$/;

function isoStyle(kind: TemporalKind): Style {
  return {
    print: (value) =>
      (kind === "Instant" ? new Temporal(kind, value.instant) : value).iso(
        kind === "ZonedDateTime" && value.className.startsWith("Local") ? "LocalDateTime" : kind,
        false,
      ),
    read(text) {
      const date = kind === "LocalTime" ? ["", 1970, 1, 1] : ISO_DATE.exec(text);
      const rest = text.slice(String(date?.[0]).length);
      const time = kind === "LocalDate" ? (rest === "" ? [] : null) : ISO_TIME.exec(rest);
      if (!date || !time || (kind.startsWith("Local") && time[5])) return undefined;
      const [year, month, day] = date.slice(1).map(Number);
      const [hour, minute, second] = [1, 2, 3].map((i) => Number(time[i] ?? 0));
      if (month < 1 || month > 12 || day < 1 || hour > 23 || minute > 59 || second > 59) return undefined;
      return {
        year,
        month,
        day,
        hour,
        minute,
        second,
        nano: Number((time[4] ?? "").padEnd(9, "0")),
        zone: time[5] ? zoneOf(time[5]) : undefined,
      };
    },
  };
}

export function isoFormatter(kind: TemporalKind): Formatter {
  return new Formatter(isoStyle(kind));
}

/** A `java.util.Date`. */
class LegacyDate extends JavaObject {
  readonly className = "Date";

  constructor(readonly at: Temporal) {
    super();
  }

  override key(): string {
    return this.at.key();
  }

  override compareTo({ at }: LegacyDate): number {
    return this.at.compareTo(at);
  }

  override plain(): Value {
    return this.at;
  }

  override text(): string {
    return dateFormat("EEE MMM dd HH:mm:ss 'UTC' yyyy").print(this.at.instant);
  }
}

export function instantAt(millis: number): Temporal {
  return new Temporal("Instant", { millis, nanos: 0 });
}

const ISO_FORMATS: Record<string, TemporalKind> = {
  ISO_INSTANT: "Instant",
  ISO_DATE_TIME: "ZonedDateTime",
  ISO_ZONED_DATE_TIME: "ZonedDateTime",
  ISO_OFFSET_DATE_TIME: "OffsetDateTime",
  ISO_LOCAL_DATE_TIME: "LocalDateTime",
  ISO_LOCAL_DATE: "LocalDate",
  ISO_LOCAL_TIME: "LocalTime",
};
const ofPattern = (pattern: Value): Formatter => new Formatter(patternStyle(asString(pattern)));
const simpleFormat = (pattern: Value): Formatter =>
  new Formatter(patternStyle(asString(pattern)), UTC, "SimpleDateFormat");
const instantOf = (value: Value): Temporal =>
  value instanceof LegacyDate ? value.at : instantAt(Number(asLong(value)));

/** A locale is taken and not used: the only ones that a script can name are English. */
const withLocale = (create: (pattern: Value) => Formatter): ((pattern: Value, locale: Value) => Formatter)[] => [
  create,
  (pattern, locale) => (as(JavaObject, locale), create(pattern)),
];

export const DATE_FORMAT_CLASSES = [
  javaClass<Formatter>({
    name: "DateTimeFormatter",
    constants: {
      ...mapTable(ISO_FORMATS, isoFormatter),
      get RFC_1123_DATE_TIME() {
        const [read, print] = [patternStyle("EEE, d MMM yyyy HH:mm:ss z"), patternStyle("EEE, d MMM yyyy HH:mm:ss Z")];
        return new Formatter({
          read: (text) => read.read(text) ?? print.read(text),
          print: (value) => print.print(value).replace("+0000", "GMT"),
        });
      },
    },
    statics: { ofPattern: withLocale(ofPattern) },
    methods: {
      format: (self, value) => self.format(as(Temporal, value)),
      parse(self, value) {
        const text = asString(value);
        return self.parse(text, (self.zone ?? self.style.read(text)?.zone) ? "ZonedDateTime" : "LocalDateTime");
      },
      withZone: (self, zone) => new Formatter(self.style, as(Zone, zone).zone),
      withLocale: (self, locale) => (as(JavaObject, locale), self),
    },
  }),
  javaClass<Formatter>({
    name: "SimpleDateFormat",
    parents: ["DateFormat"],
    statics: { new: withLocale(simpleFormat) },
    methods: {
      format: (self, date) => self.format(instantOf(date)),
      parse: (self, text) => new LegacyDate(self.parse(asString(text), "Instant")),
      setTimeZone: (self, zone) => void (self.zone = as(Zone, zone).zone),
    },
  }),
  javaClass({ name: "DateFormat" }),
  javaClass({
    name: "TimeZone",
    statics: { getTimeZone: (id) => (id instanceof Zone ? id : new Zone(zoneOf(asString(id)))) },
  }),
  javaClass<LegacyDate>({
    name: "Date",
    parents: ["Comparable"],
    statics: {
      new: [() => new LegacyDate(instantAt(Date.now())), (millis) => new LegacyDate(instantOf(millis))],
      from: (instant) => new LegacyDate(instantAt(as(Temporal, instant).numeric())),
    },
    methods: {
      getTime: ({ at }) => BigInt(at.numeric()),
      toInstant: ({ at }) => at,
      before: (self, other) => self.compareTo(as(LegacyDate, other)) < 0,
      after: (self, other) => self.compareTo(as(LegacyDate, other)) > 0,
    },
  }),
];
