import { illegalArgument, quoted } from "../../base/errors.js";
import { parseBytes } from "../../base/units.js";
import { changingText } from "../fields.js";
import type { Options, Processor } from "../options.js";

export function toBytes(text: string): bigint {
  const count = parseBytes(quoted(text), "Ingest Field");
  if (count >= 2 ** 63)
    throw illegalArgument(`Values greater than 9223372036854775807 bytes are not supported: ${quoted(text)}`);
  return BigInt(count);
}

export const bytes = (options: Options): Processor => changingText(options, toBytes);
