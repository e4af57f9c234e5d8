/** The pieces that a date pattern is made of. Each reads and writes its own stretch of the text. */
import { HOUR, MINUTE, modulo } from "./calendar.js";
import { DATE_FIELDS, type DateFieldName, type LocalTime, type ParsedFields } from "./date-fields.js";
import { findTimeZone } from "./time-zone.js";

const NO_MATCH = -1;

export interface PatternPart {
  /** For a part that is always this many digits, which a number of any length just before it must leave over. */
  readonly fixedDigits?: number;
  /** Returns the position after what it has read into `fields`, or `NO_MATCH`. */
  parse(text: string, at: number, fields: ParsedFields, digitsToLeave: number): number;
  print(time: LocalTime): string;
}

export function sequence(parts: readonly PatternPart[]): PatternPart {
  const digitsAfter = parts.map(() => 0);
  for (let i = parts.length - 1; i > 0; i--) {
    const { fixedDigits } = parts[i];
    if (fixedDigits !== undefined) digitsAfter[i - 1] = fixedDigits + digitsAfter[i];
  }
  return {
    parse(text, at, fields) {
      for (let i = 0; i < parts.length && at !== NO_MATCH; i++) at = parts[i].parse(text, at, fields, digitsAfter[i]);
      return at;
    },
    print(time) {
      let text = "";
      for (const part of parts) text += part.print(time);
      return text;
    },
  };
}

export function optional(part: PatternPart): PatternPart {
  return {
    parse(text, at, fields) {
      const found: ParsedFields = {};
      const end = part.parse(text, at, found, 0);
      if (end === NO_MATCH) return at;
      Object.assign(fields, found);
      return end;
    },
    print: (time) => part.print(time),
  };
}

export function literal(expected: string): PatternPart {
  return {
    parse: (text, at) => (text.startsWith(expected, at) ? at + expected.length : NO_MATCH),
    print: () => expected,
  };
}

function digitsEnd(text: string, at: number, min: number, max: number, leave: number): number {
  let end = at;
  while (end - at < max + leave && text[end] >= "0" && text[end] <= "9") end++;
  end = Math.min(end, Math.max(at + min, end - leave));
  return end - at < min ? NO_MATCH : end;
}

function padded(value: number, width: number): string {
  return String(value).padStart(width, "0");
}

function store(fields: ParsedFields, name: DateFieldName, value: number, end: number): number {
  fields[name] = value;
  return end !== NO_MATCH && value >= DATE_FIELDS[name].min && value <= DATE_FIELDS[name].max ? end : NO_MATCH;
}

export function digits(name: DateFieldName, min: number, max: number, width: number): PatternPart {
  return {
    fixedDigits: min === max ? min : undefined,
    parse(text, at, fields, leave) {
      const end = digitsEnd(text, at, min, max, leave);
      return store(fields, name, Number(text.slice(at, end)), end);
    },
    print: (time) => padded(DATE_FIELDS[name].of(time), width),
  };
}

const MAX_YEAR_DIGITS = 9;

/** A year with more than `max` digits needs a sign. */
export function year(name: "year" | "weekYear", min: number, max: number, width: number): PatternPart {
  return {
    fixedDigits: min === max ? min : undefined,
    parse(text, at, fields, leave) {
      const signed = text[at] === "-" || text[at] === "+";
      const end = digitsEnd(text, signed ? at + 1 : at, min, signed ? MAX_YEAR_DIGITS : max, leave);
      return store(fields, name, Number(text.slice(at, end)), end);
    },
    print(time) {
      const value = DATE_FIELDS[name].of(time);
      return (value < 0 ? "-" : value > 9999 && width >= 4 ? "+" : "") + padded(Math.abs(value), width);
    },
  };
}

export function yearOfCentury(name: "year" | "weekYear"): PatternPart {
  return {
    fixedDigits: 2,
    parse: (text, at, fields) =>
      store(fields, name, 2000 + Number(text.slice(at, at + 2)), digitsEnd(text, at, 2, 2, 0)),
    print: (time) => padded(modulo(DATE_FIELDS[name].of(time), 100), 2),
  };
}

/** Prints at least `width` digits, and up to `maxWidth` where they are not zeros. */
export function fraction(min: number, max: number, width: number, maxWidth: number): PatternPart {
  return {
    fixedDigits: min === max ? min : undefined,
    parse(text, at, fields) {
      const end = digitsEnd(text, at, min, max, 0);
      return store(fields, "nano", Number(text.slice(at, end).padEnd(9, "0")), end);
    },
    print(time) {
      const all = padded(time.nanoOfSecond, 9);
      let end = maxWidth;
      while (end > width && all[end - 1] === "0") end--;
      return all.slice(0, end);
    },
  };
}

/** One word for each value of the field, in order. */
export function words(name: DateFieldName, choices: readonly string[]): PatternPart {
  const field = DATE_FIELDS[name];
  const longestFirst = choices.toSorted((a, b) => b.length - a.length);
  return {
    parse(text, at, fields) {
      const word = longestFirst.find((each) => text.startsWith(each, at));
      return word ? store(fields, name, field.min + choices.indexOf(word), at + word.length) : NO_MATCH;
    },
    print: (time) => choices[field.of(time) - field.min],
  };
}

export interface OffsetStyle {
  /** What stands for UTC, if not digits. */
  readonly zero?: string;
  readonly prefix?: string;
  readonly separator: ":" | "";
  readonly optionalMinutes?: boolean;
}

function readZone(form: RegExp, text: string, at: number, fields: ParsedFields): number {
  form.lastIndex = at;
  const id = form.exec(text)?.[0];
  const zone = id === undefined ? undefined : findTimeZone(id);
  if (!id || !zone) return NO_MATCH;
  fields.zone = zone;
  return at + id.length;
}

function printOffset(offset: number, { zero, prefix = "", separator, optionalMinutes }: OffsetStyle): string {
  if (offset === 0 && zero !== undefined) return zero;
  const size = Math.abs(offset);
  const hours = `${prefix}${offset < 0 ? "-" : "+"}${padded(Math.floor(size / HOUR), 2)}`;
  const minutes = Math.floor(size / MINUTE) % 60;
  return optionalMinutes && minutes === 0 ? hours : hours + separator + padded(minutes, 2);
}

export function offset(style: OffsetStyle): PatternPart {
  const { zero, prefix = "", separator, optionalMinutes } = style;
  const numeric = `${prefix}[+-]\\d\\d(?:${separator}\\d\\d)${optionalMinutes ? "?" : ""}`;
  const form = new RegExp(zero === undefined ? numeric : `${numeric}|${zero}`, "y");
  return {
    parse: (text, at, fields) => readZone(form, text, at, fields),
    print: (time) => printOffset(time.offset, style),
  };
}

const ANY_ZONE = /(?:UTC|GMT)?[+-]\d\d(?::?\d\d(?::\d\d)?)?|[A-Z][A-Za-z]{0,20}(?:\/[\w+-]{1,30}){0,2}/y;

/** Reads an offset in any spelling, or a zone's name. */
export function anyZone(prints: "id" | "offset"): PatternPart {
  return {
    parse: (text, at, fields) => readZone(ANY_ZONE, text, at, fields),
    print: (time) => (prints === "id" ? time.zone.id : printOffset(time.offset, { zero: "Z", separator: ":" })),
  };
}
