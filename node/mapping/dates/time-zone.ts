import { illegalArgument } from "../../base/errors.js";
import { DAY, HOUR, MINUTE, SECOND } from "./calendar.js";

export interface TimeZone {
  readonly id: string;
  /** The offset, if it never changes. */
  readonly fixedOffset: number | undefined;
  /** Local time minus UTC, in milliseconds. */
  offsetAt(utcMillis: number): number;
}

export const UTC: TimeZone = fixedZone("Z", 0);

const OFFSET = /^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?$/;
const MAX_OFFSET = 18 * HOUR;
const MAX_CACHED_ZONES = 512;
const zones = new Map<string, TimeZone>();

/** A region such as `Europe/Paris`, or an offset such as `+01:00`. */
export function timeZone(id: string): TimeZone {
  const zone = findTimeZone(id);
  if (!zone) throw illegalArgument(`Unknown time-zone ID: ${id}`);
  return zone;
}

export function findTimeZone(id: string): TimeZone | undefined {
  if (id === "Z") return UTC;
  let zone = zones.get(id);
  if (zone) return zone;
  zone = createZone(id);
  if (zones.size === MAX_CACHED_ZONES) zones.clear();
  if (zone) zones.set(id, zone);
  return zone;
}

/**
 * The instant at which clocks show `local`. If they show it twice, it is the one with `preferredOffset`, or else the
 * first. A time that they skip is moved on by the length of the gap.
 */
export function toUtc(zone: TimeZone, local: number, preferredOffset?: number): number {
  if (zone.fixedOffset !== undefined) return local - zone.fixedOffset;
  const fits = (offset: number): boolean => zone.offsetAt(local - offset) === offset;
  if (preferredOffset !== undefined && fits(preferredOffset)) return local - preferredOffset;
  const before = zone.offsetAt(local - DAY);
  const after = zone.offsetAt(local + DAY);
  return local - (!fits(before) && fits(after) ? after : before);
}

/** The instant in `(from, to]` at which the offset becomes the one at `to`. The two must have different offsets. */
export function findTransition(offsetAt: (utcMillis: number) => number, from: number, to: number): number {
  const offset = offsetAt(to);
  for (;;) {
    const middle = Math.floor((from + to) / 2);
    if (middle <= from || middle >= to) return to;
    if (offsetAt(middle) === offset) to = middle;
    else from = middle;
  }
}

function createZone(id: string): TimeZone | undefined {
  if (id === "UTC" || id === "GMT" || id === "UT") return fixedZone(id, 0);
  const offset = parseOffset(id);
  if (offset !== undefined) return Math.abs(offset) <= MAX_OFFSET ? fixedZone(id, offset) : undefined;
  try {
    return regionZone(id, new Intl.DateTimeFormat("en-US", { timeZone: id, timeZoneName: "longOffset" }));
  } catch {
    return undefined;
  }
}

function parseOffset(text: string): number | undefined {
  const match = OFFSET.exec(text);
  if (!match) return undefined;
  const [hours, minutes, seconds] = match.slice(2).map((digits) => Number(digits ?? 0));
  if (minutes > 59 || seconds > 59) return undefined;
  const size = hours * HOUR + minutes * MINUTE + seconds * SECOND;
  return match[1] === "-" ? 0 - size : size;
}

function fixedZone(id: string, offset: number): TimeZone {
  return { id, fixedOffset: offset, offsetAt: () => offset };
}

/** About three days: no region has changed its offset and changed it back in less. */
const PROBE_MILLIS = 2 ** 28;
const MAX_CACHED_STRETCHES = 16_384;
const MAX_DATE_MILLIS = 8.6e15;

interface Stretch {
  readonly before: number;
  readonly transition: number;
  readonly after: number;
}

/** Intl takes microseconds for an answer, so it is asked only at the ends of each stretch and around transitions. */
function regionZone(id: string, format: Intl.DateTimeFormat): TimeZone {
  const stretches = new Map<number, Stretch>();
  const ask = (utcMillis: number): number => {
    const text = format.format(Math.max(-MAX_DATE_MILLIS, Math.min(MAX_DATE_MILLIS, utcMillis)));
    return parseOffset(text.slice(text.indexOf("GMT"))) ?? 0;
  };
  const measure = (index: number): Stretch => {
    const start = index * PROBE_MILLIS;
    const end = start + PROBE_MILLIS;
    const before = stretches.get(index - 1)?.after ?? ask(start);
    const after = stretches.get(index + 1)?.before ?? ask(end);
    const stretch = { before, transition: before === after ? end : findTransition(ask, start, end), after };
    if (stretches.size === MAX_CACHED_STRETCHES) stretches.clear();
    stretches.set(index, stretch);
    return stretch;
  };
  return {
    id,
    fixedOffset: undefined,
    offsetAt(utcMillis) {
      const index = Math.floor(utcMillis / PROBE_MILLIS);
      const stretch = stretches.get(index) ?? measure(index);
      return utcMillis < stretch.transition ? stretch.before : stretch.after;
    },
  };
}
