import { illegalArgument } from "./errors.js";
import type { Settings } from "./settings.js";
import { parseDuration } from "./units.js";

/** The most severe first. */
const SLOW_LEVELS = ["warn", "info", "debug", "trace"] as const;

export type SlowLevel = (typeof SLOW_LEVELS)[number];
export type SlowThresholds = readonly (readonly [level: SlowLevel, millis: number])[];

const PREFIXES = {
  query: "index.search.slowlog.threshold.query",
  fetch: "index.search.slowlog.threshold.fetch",
  index: "index.indexing.slowlog.threshold.index",
};

export const SLOW_THRESHOLD_SETTINGS = Object.values(PREFIXES).flatMap((prefix) =>
  SLOW_LEVELS.map((level) => `${prefix}.${level}`),
);

/** Those that are turned on. */
export function readSlowThresholds(settings: Settings, phase: keyof typeof PREFIXES): SlowThresholds {
  return SLOW_LEVELS.map((level) => {
    const name = `${PREFIXES[phase]}.${level}`;
    return [level, parseDuration(String(settings[name] ?? "-1"), name)] as const;
  }).filter(([, millis]) => millis >= 0);
}

/** How much of a slow document is logged. */
export function parseSourceLimit(text: string, name: string): number {
  if (text === "true" || text === "false") return text === "true" ? Infinity : 0;
  if (/^\d+$/.test(text)) return Number(text);
  throw illegalArgument(`Failed to parse value [${text}] for setting [${name}]: it must be true, false or a length`);
}

export function levelReached(thresholds: SlowThresholds, tookMillis: number): SlowLevel | undefined {
  return thresholds.find(([, millis]) => tookMillis >= millis)?.[0];
}
