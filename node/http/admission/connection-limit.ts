import type { IncomingMessage, ServerResponse } from "node:http";
import { Overloaded } from "../../base/admission/overloaded.js";
import { TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { KIB, parseDuration } from "../../base/units.js";

export interface ConnectionLimits {
  readonly maxConnections: number;
  /** While more are open, a new connection may send only short headers. */
  readonly longHeaderConnections: number;
  /** For a request's line and headers to arrive. */
  readonly headersMillis: number;
}

/** Of `memory.limit`. An idle connection takes a small part of this. */
const BYTES_PER_CONNECTION = 64 * KIB;
const MAX_DEFAULT_CONNECTIONS = 65_536;
/** Accepted beyond the limit, to hear why they are refused or to check the node's health. */
export const SPARE_CONNECTIONS = 256;

// Some tools put the name of every index into the URL.
const LONG_HEADER_BYTES = 256 * KIB;
const SHORT_HEADER_BYTES = 16 * KIB;

const surplus = new WeakMap<IncomingMessage, number>();

export function connectionLimits(settings: Settings, memoryLimitBytes: number): ConnectionLimits {
  const fallback = Math.min(MAX_DEFAULT_CONNECTIONS, Math.floor(memoryLimitBytes / BYTES_PER_CONNECTION));
  return {
    maxConnections: Number(settings["http.max_connections"] ?? fallback),
    longHeaderConnections: Math.floor(memoryLimitBytes / (4 * LONG_HEADER_BYTES)),
    headersMillis: parseDuration(String(settings["http.read_timeout"]), "http.read_timeout"),
  };
}

/** Unfinished headers lie in Node's parser, where no ledger sees them. So all connections' limits together must fit. */
export function maxHeaderBytes(limits: ConnectionLimits, openConnections: number): number {
  return openConnections <= limits.longHeaderConnections ? LONG_HEADER_BYTES : SHORT_HEADER_BYTES;
}

export function headersTooLong({ longHeaderConnections }: ConnectionLimits): TrawlError {
  const reason =
    `the URL and headers exceed [${LONG_HEADER_BYTES}] bytes, or [${SHORT_HEADER_BYTES}] on a connection ` +
    `that was made while over [${longHeaderConnections}] were open`;
  return new TrawlError(400, "too_long_http_line_exception", reason);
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
