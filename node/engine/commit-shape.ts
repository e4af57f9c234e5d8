/** A commit's checksum shows only that it is as it was written. This shows that it is safe to act on. */
import { isObject } from "../base/json.js";
import type { Json } from "../base/json-value.js";

type Check = (value: Json | undefined) => boolean;

const atLeast =
  (least: number): Check =>
  (value) =>
    Number.isSafeInteger(value) && (value as number) >= least;
const count = atLeast(0);
const seqNo = atLeast(-1);
const number: Check = (value) => typeof value === "number";
const text: Check = (value) => typeof value === "string";
/** Nothing that leads out of the shard's directory. */
const fileName: Check = (value) => typeof value === "string" && /^[^/\\\0]+\.(seg|del)$/.test(value);

const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const list =
  (item: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(item);
const tuple =
  (...items: Check[]): Check =>
  (value) =>
    Array.isArray(value) && items.every((item, i) => item((value as Json[])[i]));
const record =
  (members: Record<string, Check>): Check =>
  (value) =>
    isObject(value) && Object.entries(members).every(([key, member]) => member(value[key]));

const run = tuple(text, number, number, number, count);
const results: Check = (value) => value === null || list((item) => text(item) || run(item))(value);
const deletes = record({ file: fileName, sizeBytes: count, docCount: count, rootCount: count });

const POINT = {
  generation: count,
  maxSeqNo: seqNo,
  terms: list(tuple(count, count)),
  segments: list(record({ file: fileName, sizeBytes: count, deletes: optional(deletes) })),
  requests: record({
    forgottenBelow: number,
    sessions: list(tuple(text, number, number, list(tuple(number, results)))),
  }),
};

export const isCommit = record({
  ...POINT,
  globalCheckpoint: seqNo,
  safe: optional(record(POINT)),
  logs: list(record({ generation: count, firstSeqNo: count, lastSeqNo: seqNo, sizeBytes: count, closedAt: number })),
});
