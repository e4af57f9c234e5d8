import fc from "fast-check";
import type { WriteRequest, WriteResult } from "../../../node/engine/operation.js";
import {
  packWriteResults,
  readWriteBatch,
  readWriteResults,
  WriteBatchBuilder,
} from "../../../node/shards/write-batch.js";

const optional = <T>(arbitrary: fc.Arbitrary<T>): fc.Arbitrary<T | undefined> =>
  fc.option(arbitrary, { nil: undefined });
const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.string({ minLength: 60, maxLength: 70 }));
const number = fc.maxSafeNat();

const request: fc.Arbitrary<WriteRequest> = fc.record({
  kind: fc.constantFrom("index", "create", "update", "delete"),
  id: text,
  generatedId: fc.boolean(),
  routing: optional(text),
  body: fc.uint8Array(),
  returnSource: fc.boolean(),
  returnableBytes: optional(number),
  conditions: optional(
    fc.record({
      ifSeqNo: optional(number),
      ifPrimaryTerm: optional(number),
      version: optional(number),
      versionType: fc.constantFrom(undefined, "external", "external_gte"),
    }),
  ),
});

const result: fc.Arbitrary<WriteResult> = fc.oneof(
  fc.record({
    result: fc.constantFrom("created", "updated", "deleted", "not_found", "noop"),
    version: number,
    seqNo: number,
    primaryTerm: number,
    source: optional(fc.uint8Array()),
  }),
  fc.record({ result: fc.constant("failed"), error: fc.record({ status: fc.nat(), type: text, reason: text }) }),
);

test("requests come out of a batch as they went in", () => {
  const property = fc.property(fc.array(request), (requests) => {
    const builder = new WriteBatchBuilder(1);
    for (const each of requests) builder.add(each);
    expect(readWriteBatch(builder.finish())).toEqual(requests);
  });
  fc.assert(property, { seed: 1 });
});

test("results come out as they were packed", () => {
  const property = fc.property(fc.array(result), (results) => {
    expect(readWriteResults(packWriteResults(results))).toEqual(results);
  });
  fc.assert(property, { seed: 1 });
});
