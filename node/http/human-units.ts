import { isArray, isObject, type Json } from "../base/json.js";
import { formatBytes } from "../base/units.js";
import type { Parameters } from "./route.js";

/** From the longest. */
export const TIME_UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1, micros: 1e-3, nanos: 1e-6 };

const MEASURE = /^(.+)_in_(?:(bytes)|millis)$/;
const MOMENTS = ["start_time", "stop_time"];

export function formatDuration(millis: number): string {
  const [unit, length] = Object.entries(TIME_UNITS).find(([, length]) => millis >= length) ?? ["s", 1000];
  return `${Math.floor((millis / length) * 10) / 10}${unit}`;
}

function readableEntries([key, value]: [string, Json | undefined]): [string, Json | undefined][] {
  const measure = typeof value === "number" ? MEASURE.exec(key) : null;
  if (!measure) return [[key, value && addReadable(value)]];
  const [, name, isSize] = measure;
  const format = isSize
    ? formatBytes
    : MOMENTS.includes(name)
      ? (at: number) => new Date(at).toISOString()
      : formatDuration;
  return [
    [name, format(Number(value))],
    [key, value],
  ];
}

function addReadable(json: Json): Json {
  if (isArray(json)) return json.map(addReadable);
  return isObject(json) ? Object.fromEntries(Object.entries(json).flatMap(readableEntries)) : json;
}

/** With `human`, each `size_in_bytes` gains a `size` with a unit, and each time likewise. */
export function withUnits(params: Parameters, json: Json): Json {
  return params.boolean("human") ? addReadable(json) : json;
}
