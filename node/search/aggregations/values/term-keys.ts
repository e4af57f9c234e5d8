import type { ShardJob } from "../shard-job.js";
import type { FieldValues } from "./field-values.js";
import { holdsTerms } from "./key-format.js";
import type { KeySource } from "./key-source.js";
import { distinctKeys } from "./number-keys.js";
import { OrdinalKeys } from "./ordinal-keys.js";
import { readerFor } from "./reader-for.js";

/** One key for each distinct value of a field of any type. */
export function termKeys(job: ShardJob, values: FieldValues): KeySource {
  const reader = readerFor(job, values);
  return holdsTerms(values.format) ? new OrdinalKeys(job, reader) : distinctKeys(job, reader);
}
