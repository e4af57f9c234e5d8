/** What most pipelines take, and the single number that most of them give. */
import { validationError } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import type { PipelineAnswer, PipelineOutput, Position, ShownBuckets } from "../aggregation.js";
import { numberPrinter, type KeyFormat } from "../values/key-format.js";
import type { GapPolicy } from "./buckets-path.js";

export interface PathParams {
  readonly path: string;
  readonly gapPolicy: GapPolicy;
  readonly format: KeyFormat;
}

export function parsePathParams(fields: JsonFields, { name }: Position): PathParams {
  const paths = fields.strings("buckets_path") ?? fields.missing("buckets_path");
  if (paths.length !== 1) throw validationError(`buckets_path must contain a single entry for aggregation [${name}]`);
  return { path: paths[0], gapPolicy: parseGapPolicy(fields), format: parseFormat(fields) };
}

export function onePath({ path }: PathParams): string[] {
  return [path];
}

export function parseGapPolicy(fields: JsonFields): GapPolicy {
  return fields.choice("gap_policy", ["skip", "insert_zeros", "keep_values"]) ?? "skip";
}

export function parseFormat(fields: JsonFields): KeyFormat {
  const format = { family: "float", unmapped: false, pattern: fields.string("format"), timeZone: undefined } as const;
  // A bad pattern is refused even if there turns out to be nothing to print.
  numberPrinter(format);
  return format;
}

export function valueJson(name: string, value: number, format: KeyFormat): JsonObject {
  if (!Number.isFinite(value)) return { [name]: null };
  const print = numberPrinter(format);
  return print ? { [name]: value, [`${name}_as_string`]: print(value) } : { [name]: value };
}

export function simpleValue(value: number, format: KeyFormat): PipelineAnswer {
  return {
    json: () => valueJson("value", value, format),
    read: (key = "value") => (key === "value" ? value : undefined),
  };
}

/** `values` are in the order of the buckets, of which those without one get no answer. */
export function simpleValues(
  { rows }: Pick<ShownBuckets, "rows">,
  values: readonly (number | undefined)[],
  format: KeyFormat,
): PipelineOutput {
  const answers = new Map<number, PipelineAnswer>();
  values.forEach((value, i) => value !== undefined && answers.set(rows[i], simpleValue(value, format)));
  return { answers };
}
