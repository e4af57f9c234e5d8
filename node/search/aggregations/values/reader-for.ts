import type { ShardJob } from "../shard-job.js";
import { ColumnReader } from "./column-reader.js";
import { ComputedReader } from "./computed-reader.js";
import type { FieldValues } from "./value-source.js";

export function readerFor(job: ShardJob, values: FieldValues): ColumnReader {
  return values.compute ? new ComputedReader(job, values) : new ColumnReader(job, values);
}
