import { illegalArgument } from "../../base/errors.js";
import { parseBytes, parseDuration } from "../../base/units.js";
import type { SettingValue } from "./flat-settings.js";

/** Throws a 400 if the value does not suit the setting. */
export type SettingType = (value: SettingValue, name: string) => void;

export const MAX_REPLICAS = 1024;

export function scalar(check: (text: string, name: string) => unknown): SettingType {
  return (value, name) => {
    if (typeof value !== "string") throw illegalArgument(`setting [${name}] takes one value, not a list`);
    check(value, name);
  };
}

export const anything: SettingType = () => undefined;
export const duration = scalar(parseDuration);
export const byteSize = scalar(parseBytes);

export const boolean = scalar((text, name) => {
  if (text === "true" || text === "false") return;
  throw illegalArgument(`Failed to parse value [${text}] for setting [${name}] as only [true] or [false] are allowed.`);
});

function bounded(form: RegExp, min: number, max: number): SettingType {
  return scalar((text, name) => {
    const failure = `Failed to parse value [${text}] for setting [${name}]`;
    if (!form.test(text)) throw illegalArgument(failure);
    if (Number(text) < min) throw illegalArgument(`${failure} must be >= ${min}`);
    if (Number(text) > max) throw illegalArgument(`${failure} must be <= ${max}`);
  });
}

export function integer(min: number, max = 2 ** 31 - 1): SettingType {
  return bounded(/^[+-]?\d+$/, min, max);
}

export function decimal(min: number, max = Infinity): SettingType {
  return bounded(/^[+-]?\d+(\.\d+)?$/, min, max);
}

export function oneOf(...choices: string[]): SettingType {
  return scalar((text, name) => {
    if (choices.includes(text)) return;
    throw illegalArgument(`unknown value for [${name}] must be one of [${choices.join(", ")}] but was: ${text}`);
  });
}

/** A list, or one text with commas. */
export function settingList(value: SettingValue): string[] {
  return String(value)
    .split(",")
    .map((item) => item.trim())
    .filter((item) => item !== "");
}

export function listOf(...choices: string[]): SettingType {
  return (value, name) => settingList(value).forEach((item) => oneOf(...choices)(item, name));
}

/** `85%` or `0.85` of a disk in use, or `20gb` left free. */
export function parseWatermark(text: string, name: string): { usedShare: number } | { freeBytes: number } {
  const match = /^(\d+(?:\.\d+)?)(%?)$/.exec(text);
  const mark = match ? { usedShare: Number(match[1]) / (match[2] ? 100 : 1) } : { freeBytes: parseBytes(text, name) };
  if (mark.usedShare === undefined ? mark.freeBytes >= 0 : mark.usedShare <= 1) return mark;
  throw illegalArgument(`setting [${name}] must be a percentage, a ratio or a size, but was [${text}]`);
}

/** `0-1` or `0-all`; nothing for `false`. */
export function parseReplicaRange(text: string): { min: number; max: number } | undefined {
  if (text === "false") return undefined;
  const match = /^(\d+)-(\d+|all)$/.exec(text);
  const range = match && { min: Number(match[1]), max: match[2] === "all" ? Infinity : Number(match[2]) };
  if (range && range.min <= Math.min(range.max, MAX_REPLICAS)) return range;
  throw illegalArgument(`failed to parse [index.auto_expand_replicas] from value: [${text}]`);
}

const SIMILARITY_OPTIONS = new Map(
  Object.entries({
    type: oneOf("BM25", "boolean"),
    k1: decimal(0, 1000),
    b: decimal(0, 1),
    discount_overlaps: oneOf("true"),
  }),
);

export const similarityOption: SettingType = (value, name) => {
  const [, , similarity, ...option] = name.split(".");
  if (similarity === "BM25" || similarity === "boolean")
    throw illegalArgument(`Cannot redefine built-in Similarity [${similarity}]`);
  const check = SIMILARITY_OPTIONS.get(option.join("."));
  if (!check) throw illegalArgument(`unknown setting [${name}]: the similarities are [BM25] and [boolean]`);
  check(value, name);
};

export const softDeletes: SettingType = (value, name) => {
  boolean(value, name);
  if (value === "true") return;
  throw illegalArgument(
    `Creating indices with soft-deletes disabled is no longer supported. Please do not specify a value for setting [${name}].`,
  );
};
