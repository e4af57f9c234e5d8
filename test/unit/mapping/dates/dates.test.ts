import { civilDate, DAY, epochDay, HOUR, MINUTE } from "../../../../node/mapping/dates/calendar.js";
import { dateFormat, DEFAULT_DATE_FORMAT } from "../../../../node/mapping/dates/date-format.js";
import { parseDateMath } from "../../../../node/mapping/dates/date-math.js";
import { dateRounding, type RoundingOptions } from "../../../../node/mapping/dates/rounding.js";
import { timeZone } from "../../../../node/mapping/dates/time-zone.js";
import { Random } from "../../../support/random.js";
import { refusal } from "../support.js";

const ZONES = [
  "America/New_York",
  "Australia/Lord_Howe",
  "America/Sao_Paulo",
  "Pacific/Apia",
  "Asia/Kathmandu",
  "Africa/Casablanca",
];
const iso = (millis: number | undefined): string | undefined =>
  millis === undefined ? undefined : new Date(millis).toISOString();

test("the calendar agrees with Date", () => {
  const random = new Random(1);
  for (let i = 0; i < 3000; i++) {
    const days = i < 1500 ? 10_500 + i : random.int(-2_000_000, 2_000_000);
    const date = new Date(days * DAY);
    const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    expect([civilDate(days), epochDay(year, month, day)]).toEqual([{ year, month, day }, days]);
  }
});

test.each(ZONES)("cached offsets of %s agree with Intl", (id) => {
  const random = new Random(2);
  const clock = new Intl.DateTimeFormat("sv-SE", { timeZone: id, dateStyle: "short", timeStyle: "medium" });
  for (let i = 0; i < 300; i++) {
    const millis = random.int(0, 60 * 365 * 24) * HOUR;
    expect(dateFormat("yyyy-MM-dd HH:mm:ss").print({ millis, nanos: 0 }, timeZone(id))).toBe(clock.format(millis));
  }
});

test.each([
  ["strict_date_optional_time", "2024-03-05T08:34:05.060+05:30"],
  ["strict_date_optional_time_nanos", "2024-03-05T08:34:05.060007+05:30"],
  ["basic_date_time", "20240305T083405.060+05:30"],
  ["week_date_time", "2024-W10-2T08:34:05.060+05:30"],
  ["ordinal_date_time", "2024-065T08:34:05.060+05:30"],
  ["yyyyMMddHHmmssSSS", "20240305083405060"],
  ["dd/MMM/yyyy:HH:mm:ss.SSS Z", "05/Mar/2024:08:34:05.060 +0530"],
  ["EEEE, d MMMM yy 'o''clock' h:mm:ss.SS a", "Tuesday, 5 March 24 o'clock 8:34:05.06 AM"],
  ["epoch_second||date", "1709607845.060007"],
])("%s prints and reads %s", (pattern, text) => {
  const instant = { millis: 1_709_607_845_060, nanos: 7000 };
  expect(dateFormat(pattern).print(instant, timeZone("+05:30"))).toBe(text);
  expect(dateFormat(pattern).tryParse(text, timeZone("Asia/Kolkata"))?.millis).toBe(instant.millis);
});

test.each([
  ["strict_date", "2024-3-5", undefined],
  ["date", "2024-3-5", "2024-03-05T00:00:00.000Z"],
  [DEFAULT_DATE_FORMAT, "2024", "2024-01-01T00:00:00.000Z"],
  [DEFAULT_DATE_FORMAT, "20240", "1970-01-01T00:00:20.240Z"],
  [DEFAULT_DATE_FORMAT, "-1", "1969-12-31T23:59:59.999Z"],
  [DEFAULT_DATE_FORMAT, "2024-03-05T03:04:05,1Europe/Paris", "2024-03-05T02:04:05.100Z"],
  [DEFAULT_DATE_FORMAT, "2024-03-05 03:04:05", undefined],
  ["yyyy-MM-dd[ HH:mm[:ss]]", "2024-03-05 03:04", "2024-03-05T03:04:00.000Z"],
  ["EEE yyyy-MM-dd", "Mon 2024-03-05", undefined],
  ["weekyear_week", "2024-W53", undefined],
])("%s reads %s as %s", (pattern, text, expected) => {
  expect(iso(dateFormat(pattern).tryParse(text)?.millis)).toBe(expected);
});

describe("date math", () => {
  const options = { format: dateFormat(DEFAULT_DATE_FORMAT), now: Date.parse("2024-03-10T12:30:00Z") };

  test.each([
    ["now-1d", "Z", false, "2024-03-09T12:30:00.000Z"],
    ["now-1d", "America/New_York", false, "2024-03-09T13:30:00.000Z"],
    ["now-24h", "America/New_York", false, "2024-03-09T12:30:00.000Z"],
    ["now/d", "America/New_York", true, "2024-03-11T03:59:59.999Z"],
    ["now/w", "Z", false, "2024-03-04T00:00:00.000Z"],
    ["2024-01-31||+1M", "Z", true, "2024-02-29T00:00:00.000Z"],
    ["2024-02", "Z", true, "2024-02-01T23:59:59.999Z"],
    ["2024-03-10T02:30", "America/New_York", false, "2024-03-10T07:30:00.000Z"],
    ["2024-11-03T01:30", "America/New_York", false, "2024-11-03T05:30:00.000Z"],
  ])("%s in %s, rounding up: %s", (text, zone, roundUp, expected) => {
    expect(iso(parseDateMath(text, { ...options, zone: timeZone(zone), roundUp }).millis)).toBe(expected);
  });

  test.each([
    ["now+1", "truncated"],
    ["now*2d", "operator not supported"],
    ["now+1x", "unit [x]"],
    ["now/2d", "single unit"],
    ["yesterday", "failed to parse date field"],
  ])("%s is refused", (text, reason) => {
    expect(refusal(() => parseDateMath(text, options))).toContain(reason);
  });
});

describe("rounding", () => {
  const lengths = (options: RoundingOptions, from: string, count: number): number[] => {
    const rounding = dateRounding(options);
    let start = rounding.round(Date.parse(from));
    return Array.from({ length: count }, () => (-start + (start = rounding.next(start))) / HOUR);
  };

  test("buckets follow the clocks", () => {
    const timeZone = "America/New_York";
    expect(lengths({ calendarUnit: "day", timeZone }, "2024-03-09T12:00Z", 3)).toEqual([24, 23, 24]);
    expect(lengths({ calendarUnit: "hour", timeZone }, "2024-11-03T05:10Z", 3)).toEqual([1, 1, 1]);
    expect(lengths({ fixedMillis: 12 * HOUR, timeZone }, "2024-11-03T05:10Z", 2)).toEqual([13, 12]);
    expect(lengths({ calendarUnit: "quarter" }, "2024-02-10", 1)).toEqual([91 * 24]);
    expect(iso(dateRounding({ calendarUnit: "day", offset: 6 * HOUR }).round(0))).toBe("1969-12-31T06:00:00.000Z");
  });

  test("buckets tile the time around transitions", () => {
    const random = new Random(3);
    const transitions = [
      "2024-11-03T06:00Z",
      "2024-10-05T15:30Z",
      "2017-10-15T03:00Z",
      "2011-12-30T10:00Z",
      "1985-12-31T18:30Z",
      "2024-03-10T02:00Z",
    ];
    for (let i = 0; i < 2000; i++) {
      const place = i % ZONES.length;
      const interval = random.chance(0.5)
        ? { calendarUnit: random.pick(["minute", "hour", "day", "week", "month", "year"] as const) }
        : { fixedMillis: random.pick([7, 20, 60, 90, 120, 720, 1440, 4320]) * MINUTE };
      const rounding = dateRounding({ ...interval, timeZone: ZONES[place] });
      const millis = Date.parse(transitions[place]) + random.int(-3 * HOUR, 3 * HOUR);
      const start = rounding.round(millis);
      const end = rounding.next(start);
      expect([
        start <= millis && millis < end,
        rounding.round(start),
        rounding.round(end - 1),
        rounding.round(end),
      ]).toEqual([true, start, start, end]);
    }
  });
});
