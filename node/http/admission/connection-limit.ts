import type { IncomingMessage, ServerResponse } from "node:http";
import { Overloaded } from "../../base/admission/overloaded.js";
import type { Settings } from "../../base/settings.js";
import { KIB, parseDuration } from "../../base/units.js";

export interface ConnectionLimits {
  readonly maxConnections: number;
  /** For a request's line and headers to arrive. */
  readonly headersMillis: number;
}

/** Of `memory.limit`. An idle connection takes a small part of this. */
const BYTES_PER_CONNECTION = 64 * KIB;
const MAX_DEFAULT_CONNECTIONS = 65_536;
/** Accepted beyond the limit, to hear why they are refused or to check the node's health. */
export const SPARE_CONNECTIONS = 256;

const surplus = new WeakMap<IncomingMessage, number>();

export function connectionLimits(settings: Settings, memoryLimitBytes: number): ConnectionLimits {
  const fallback = Math.min(MAX_DEFAULT_CONNECTIONS, Math.floor(memoryLimitBytes / BYTES_PER_CONNECTION));
  return {
    maxConnections: Number(settings["http.max_connections"] ?? fallback),
    headersMillis: parseDuration(String(settings["http.read_timeout"]), "http.read_timeout"),
  };
}

/** For a request that came while too many connections were open. Its own ends with its response. */
export function markSurplus(response: ServerResponse, maxConnections: number): void {
  response.shouldKeepAlive = false;
  surplus.set(response.req, maxConnections);
}

export function surplusError(request: IncomingMessage): Overloaded | undefined {
  const max = surplus.get(request);
  if (max === undefined) return undefined;
  return new Overloaded(`more than [${max}] connections are open, the limit set by [http.max_connections]`);
}
