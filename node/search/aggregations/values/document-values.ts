/** A document at a time: slower than batches, for what needs several fields of one document together. */
import { ColumnValues } from "../../fetch/column-values.js";
import type { ShardJob } from "../shard-job.js";
import type { DocumentValues, FieldValues } from "./value-source.js";
import { spelt } from "./key-format.js";

export function documentValues(job: ShardJob, { type, compute, missing }: Omit<FieldValues, "format">): DocumentValues {
  const read = compute ?? storedValues(job, type);
  if (missing === undefined) return read;
  const instead = [missing];
  return (address, score) => {
    const values = read(address, score);
    return values.length > 0 ? values : instead;
  };
}

function storedValues(job: ShardJob, type: FieldValues["type"]): DocumentValues {
  if (!type) return () => [];
  const column = new ColumnValues(job.context.reader, type.path);
  if (type.storage === "keyword") return (address) => column.terms(address).map(spelt);
  if (type.type !== "date_nanos") return (address) => column.numbers(address);
  return (address) => column.numbers(address).map((nanos) => Number(BigInt(nanos) / 1_000_000n));
}
