import { illegalArgument } from "../../base/errors.js";
import type { DateFieldName } from "./date-fields.js";
import { calendarNames, type CalendarNames } from "./locale-names.js";
import {
  anyZone,
  digits,
  fraction,
  literal,
  offset,
  optional,
  sequence,
  words,
  year,
  yearOfCentury,
  type OffsetStyle,
  type PatternPart,
} from "./pattern-parts.js";

/**
 * `java` reads just what the pattern says. The named formats also take any fraction and any spelling of a zone:
 * `strict` ones with every number at its full width, `lenient` ones without.
 */
export type Dialect = "java" | "strict" | "lenient";

type Letter = (count: number, dialect: Dialect, names: CalendarNames) => PatternPart | undefined;

const MAX_OPTIONAL_DEPTH = 16;

function numberLetter(name: DateFieldName, maxDigits = 2): Letter {
  return (count, dialect) =>
    count > maxDigits ? undefined : digits(name, dialect === "lenient" ? 1 : count, maxDigits, count);
}

function wordLetter(name: DateFieldName, list: keyof CalendarNames, short?: Letter): Letter {
  return (count, dialect, names) => {
    if (count < 3 && short) return short(count, dialect, names);
    if (count > 4) return undefined;
    return words(name, names[list][count === 4 ? "long" : "short"]);
  };
}

function yearLetter(name: "year" | "weekYear"): Letter {
  return (count, dialect) => {
    if (count === 2) return yearOfCentury(name);
    if (dialect === "lenient") return year(name, 1, 5, count);
    return year(name, count, count < 4 ? 9 : count, count);
  };
}

function offsetStyle(count: number, zero?: string): OffsetStyle {
  return { zero, separator: count === 3 || count === 5 ? ":" : "", optionalMinutes: count === 1 };
}

const GMT_OFFSET: OffsetStyle = { zero: "GMT", prefix: "GMT", separator: ":" };
const quarterLetter: Letter = (count, _, names) =>
  count === 3 ? words("quarter", ["Q1", "Q2", "Q3", "Q4"]) : numberLetter("quarter")(count, "java", names);

const LETTERS: Readonly<Record<string, Letter | undefined>> = {
  y: yearLetter("year"),
  u: yearLetter("year"),
  Y: yearLetter("weekYear"),
  Q: quarterLetter,
  q: quarterLetter,
  M: wordLetter("month", "months", numberLetter("month")),
  L: wordLetter("month", "loneMonths", numberLetter("month")),
  w: numberLetter("week"),
  d: numberLetter("day"),
  D: numberLetter("dayOfYear", 3),
  E: wordLetter("weekday", "weekdays"),
  e: wordLetter("weekday", "weekdays", (count) => digits("weekday", count, count, count)),
  a: () => words("halfOfDay", ["AM", "PM"]),
  H: numberLetter("hour"),
  k: numberLetter("clockHour"),
  K: numberLetter("hourOfHalf"),
  h: numberLetter("clockHourOfHalf"),
  m: numberLetter("minute"),
  s: numberLetter("second"),
  S(count, dialect) {
    if (count > 9) return undefined;
    return dialect === "java" ? fraction(count, count, count, count) : fraction(1, 9, 3, count);
  },
  n: numberLetter("nano", 9),
  X: (count, dialect) => (dialect === "java" ? offset(offsetStyle(count, "Z")) : anyZone("offset")),
  x: (count) => offset(offsetStyle(count)),
  Z: (count) => offset(count < 4 ? { separator: "" } : count === 4 ? GMT_OFFSET : offsetStyle(count, "Z")),
  O: (count) => (count === 4 ? offset(GMT_OFFSET) : undefined),
  V: () => anyZone("id"),
  z: () => anyZone("id"),
};

/** Compiles a pattern of Java's DateTimeFormatter, with ISO weeks. */
export function compilePattern(pattern: string, dialect: Dialect, locale = ""): PatternPart {
  const names = calendarNames(locale);
  const fail = (problem: string): Error => illegalArgument(`Invalid format: [${pattern}]: ${problem}`);
  const sections: PatternPart[][] = [[]];
  const add = (part: PatternPart): unknown => sections[sections.length - 1].push(part);
  const closeSection = (): unknown => add(optional(sequence(sections.pop() ?? [])));

  for (const [token, letter, quoted] of pattern.matchAll(/([A-Za-z])\1*|'((?:[^']|'')*)'|[^]/g)) {
    if (letter !== undefined) {
      const part = LETTERS[letter]?.(token.length, dialect, names);
      if (!part)
        throw fail(LETTERS[letter] ? `Unsupported pattern letters: ${token}` : `Unknown pattern letter: ${letter}`);
      add(part);
    } else if (quoted !== undefined) {
      add(literal(quoted === "" ? "'" : quoted.replaceAll("''", "'")));
    } else if (token === "[") {
      if (sections.push([]) > MAX_OPTIONAL_DEPTH) throw fail("Optional sections are nested too deeply");
    } else if (token === "]") {
      if (sections.length === 1) throw fail("Pattern invalid as it contains ] without previous [");
      closeSection();
    } else if (token === "'") {
      throw fail("Pattern ends with an incomplete string literal");
    } else if ("{}#".includes(token)) {
      throw fail(`Pattern includes reserved character: '${token}'`);
    } else {
      add(literal(token));
    }
  }
  while (sections.length > 1) closeSection();
  return sequence(sections[0]);
}
