/** Elasticsearch's tuning of a follower. Only the two times have an effect: a read is about 1 MiB, one at a time. */
import { illegalArgument } from "../../base/errors.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";
import { parseBytes, parseDuration } from "../../base/units.js";

const COUNTS = [
  ...["max_read_request_operation_count", "max_outstanding_read_requests", "max_write_request_operation_count"],
  ...["max_outstanding_write_requests", "max_write_buffer_count"],
];
const SIZES = ["max_read_request_size", "max_write_request_size", "max_write_buffer_size"];
export const DEFAULT_PARAMETERS = { max_retry_delay: "2s", read_poll_timeout: "2s" };
const TIMES = Object.keys(DEFAULT_PARAMETERS);

export function readParameters(fields: JsonFields): JsonObject {
  const given = [...COUNTS, ...SIZES, ...TIMES].flatMap((name) => {
    const value = COUNTS.includes(name) ? fields.integer(name) : fields.string(name);
    if (value === undefined) return [];
    const amount = typeof value === "number" ? value : (SIZES.includes(name) ? parseBytes : parseDuration)(value, name);
    if (amount <= 0) throw illegalArgument(`[${name}] must be larger than 0`);
    return [[name, value] as const];
  });
  return Object.fromEntries(given);
}

export function millisOf(parameters: JsonObject, name: keyof typeof DEFAULT_PARAMETERS): number {
  return parseDuration((parameters[name] as string | undefined) ?? DEFAULT_PARAMETERS[name], name);
}
