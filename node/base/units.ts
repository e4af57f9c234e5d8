import { illegalArgument } from "./errors.js";

const MILLIS = { nanos: 1e-6, micros: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const BYTE_PREFIXES = ["", "k", "m", "g", "t", "p"];

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;

/** `30s` in milliseconds; -1 stands for "never". `name` is the parameter or setting, for the error. */
export function parseDuration(text: string, name: string): number {
  if (text === "-1" || text === "0") return Number(text);
  const match = /^(\d+) *(nanos|micros|ms|s|m|h|d)$/.exec(text.trim().toLowerCase());
  if (!match) {
    throw illegalArgument(
      `failed to parse setting [${name}] with value [${text}] as a time value: unit is missing or unrecognized`,
    );
  }
  return Number(match[1]) * MILLIS[match[2] as keyof typeof MILLIS];
}

/** `512mb` in bytes; -1 stands for "no limit". */
export function parseBytes(text: string, name: string): number {
  if (text === "-1" || text === "0") return Number(text);
  const match = /^(\d+(?:\.\d+)?) *(?:b|([kmgtp])b?)$/.exec(text.trim().toLowerCase());
  if (!match) {
    throw illegalArgument(
      `failed to parse setting [${name}] with value [${text}] as a size in bytes: unit is missing or unrecognized`,
    );
  }
  return Math.floor(Number(match[1]) * KIB ** BYTE_PREFIXES.indexOf(match[2] ?? ""));
}

export function formatBytes(bytes: number): string {
  const power = BYTE_PREFIXES.findLastIndex((_, i) => i === 0 || bytes >= KIB ** i);
  return `${Math.floor((bytes / KIB ** power) * 10) / 10}${BYTE_PREFIXES[power]}b`;
}

/** In the largest unit that divides it, as a user would have written it. */
export function exactDuration(millis: number): string {
  const [unit, length] = Object.entries(MILLIS).findLast(([, each]) => each >= 1 && millis % each === 0) ?? ["ms", 1];
  return `${millis / length}${unit}`;
}
