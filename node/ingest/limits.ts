/** What one document may cost. Its processors share one meter, as the statements of a script do. */
import { contentError, illegalArgument, TrawlError } from "../base/errors.js";
import { Pattern, type PatternOptions } from "../base/regex/pattern.js";
import { KIB } from "../base/units.js";
import { checkJson } from "../mapping/source/check-json.js";
import { readValue, writeValue } from "../script/json-values.js";
import { LimitReached, Meter, meter, METERED, Thrown, useMeter } from "../script/meter.js";
import type { Value } from "../script/values.js";
import { currentBudget } from "../search/query-budget.js";

const SMALL_JSON_BYTES = 4 * KIB;
const [BYTES_PER_CHARACTER, BYTES_PER_VALUE] = [6, 120];
const FAILURE_TYPES = new Set(["fail_processor_exception", "resource_not_found_exception"]);

export function claim(bytes: number): void {
  currentBudget().expect(meter.allocatedBytes + bytes);
}

export function metered<Result>(work: () => Result): Result {
  const outer = useMeter(new Meter((bytes) => currentBudget().expect(bytes)));
  try {
    return work();
  } catch (error) {
    if (error instanceof LimitReached) throw illegalArgument(error.message.replace("A script", "A pipeline"));
    throw failureOf(error) ?? error;
  } finally {
    useMeter(outer);
  }
}

export function meteredPattern(source: string, options?: PatternOptions): Pattern {
  return new Pattern(source, { ...options, costs: METERED });
}

/** The error, if it is a fault of the document or the pipeline. A bound that was passed or a lack of memory is not. */
export function failureOf(error: unknown): TrawlError | undefined {
  if (error instanceof Thrown || error instanceof RangeError) return illegalArgument(error.message);
  if (!(error instanceof TrawlError) || error.type === "task_cancelled_exception") return undefined;
  return error.status === 400 || FAILURE_TYPES.has(error.type) ? error : undefined;
}

/** About what JSON takes once it is parsed. */
export function parsedBytes(json: Uint8Array): number {
  if (json.length <= SMALL_JSON_BYTES) return BYTES_PER_CHARACTER * json.length;
  let values = 0;
  // Counts `,`, `[` and `{`, in strings too.
  for (const byte of json) if (byte === 0x2c || (byte | 0x20) === 0x7b) values++;
  return BYTES_PER_CHARACTER * json.length + BYTES_PER_VALUE * values;
}

const decoder = new TextDecoder("utf-8", { fatal: true });

export function readJson(json: Uint8Array): Value {
  claim(parsedBytes(json));
  checkJson(json);
  let text: string;
  try {
    text = decoder.decode(json);
  } catch {
    throw contentError("malformed JSON: it is not valid UTF-8");
  }
  return readValue(text);
}

/** Parts that a script has shared are written many times over. The text is then held as pieces, whole and as bytes. */
export function writeJson(value: Value): string {
  return writeValue(value, (bytes) => currentBudget().expect(3 * bytes));
}
