import type { ShardJob } from "../shard-job.js";
import { ComputedKeys } from "./computed-keys.js";
import { ComputedReader } from "./computed-reader.js";
import { holdsTerms } from "./key-format.js";
import type { KeySource } from "./key-source.js";
import { distinctKeys } from "./number-keys.js";
import { OrdinalKeys } from "./ordinal-keys.js";
import { readerFor } from "./reader-for.js";
import type { FieldValues } from "./value-source.js";

/** One key for each distinct value of a field of any type. */
export function termKeys(job: ShardJob, values: FieldValues): KeySource {
  const reader = readerFor(job, values);
  if (!holdsTerms(values.format)) return distinctKeys(job, reader);
  return reader instanceof ComputedReader ? new ComputedKeys(job, reader) : new OrdinalKeys(job, reader);
}
