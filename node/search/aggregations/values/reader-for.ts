import type { ShardJob } from "../shard-job.js";
import { ColumnReader } from "./column-reader.js";
import type { FieldValues } from "./field-values.js";

export function readerFor(job: ShardJob, values: FieldValues): ColumnReader {
  return new ColumnReader(job, values);
}
