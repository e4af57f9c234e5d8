/** The names of months and days, from the Unicode data (CLDR) inside Node, which Elasticsearch also uses. */
import { illegalArgument } from "../../base/errors.js";
import { DAY } from "./calendar.js";

/** `short` and `long` are those of three and four pattern letters. */
type Names = Readonly<Record<"short" | "long", readonly string[]>>;

export interface CalendarNames {
  readonly months: Names;
  /** Some languages inflect a month after a day. These are for `L`. */
  readonly loneMonths: Names;
  /** From Monday. */
  readonly weekdays: Names;
}

function english(words: string): Names {
  const long = words.split(" ");
  return { long, short: long.map((word) => word.slice(0, 3)) };
}

const MONTHS = english("January February March April May June July August September October November December");
const ENGLISH = {
  months: MONTHS,
  loneMonths: MONTHS,
  weekdays: english("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
};
const A_MONDAY = Date.UTC(2024, 0, 1);

export function isEnglish(locale: string): boolean {
  return /^(|root|und|english|en([_-]\w+)?)$/i.test(locale);
}

export function calendarNames(locale: string): CalendarNames {
  if (isEnglish(locale)) return ENGLISH;
  const tag = locale.replace("_", "-");
  if (!/^[a-z]{2,3}(-([a-z]{2}|\d{3}))?$/i.test(tag) || Intl.DateTimeFormat.supportedLocalesOf(tag).length === 0) {
    throw illegalArgument(`the locale [${locale}] is not supported`);
  }
  function names(part: "month" | "weekday", dates: readonly number[], day?: "numeric"): Names {
    const [short, long] = (["short", "long"] as const).map((width) => {
      const format = new Intl.DateTimeFormat(tag, { [part]: width, day, timeZone: "UTC", calendar: "gregory" });
      const alone = new Intl.DateTimeFormat(tag, { [part]: width, timeZone: "UTC", calendar: "gregory" });
      return dates.map((date) => {
        const { value } = format.formatToParts(date).find(({ type }) => type === part)!;
        // Beside a day, some languages write a month as a number.
        return /^\d+$/.test(value) ? alone.format(date) : value;
      });
    });
    return { short, long };
  }
  const months = MONTHS.long.map((_, month) => Date.UTC(2024, month));
  const days = ENGLISH.weekdays.long.map((_, day) => A_MONDAY + day * DAY);
  return {
    months: names("month", months, "numeric"),
    loneMonths: names("month", months),
    weekdays: names("weekday", days, "numeric"),
  };
}
