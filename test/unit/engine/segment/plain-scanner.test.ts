import type { Json, JsonObject } from "../../../../node/base/json.js";
import { SegmentBuffer } from "../../../../node/engine/segment/segment-buffer.js";
import { allocatedBytes } from "../../../../node/kernels/heap.js";
import { compileMapping } from "../../../../node/mapping/compile-mapping.js";
import type { Mapping } from "../../../../node/mapping/mapping.js";
import { ParsedDocument } from "../../../../node/mapping/parsed-document.js";
import { TIMESTAMP_REQUIRED } from "../../../../node/mapping/stream-timestamp.js";
import { Random } from "../../../support/random.js";
import { randomScalar, spell } from "../../mapping/parsing/random-json.js";

const TYPES = ["byte", "long", "unsigned_long", "double", "float", "half_float", "date", "date_nanos", "ip", "boolean"];
const LEAVES: JsonObject = {
  ...Object.fromEntries(TYPES.map((type) => [type, { type, ignore_malformed: true }])),
  keyword: { type: "keyword", ignore_above: 18 },
  text: { type: "text", position_increment_gap: 7, fields: { raw: { type: "keyword" } } },
  nullable: { type: "keyword", null_value: "none" },
  lowered: { type: "keyword", normalizer: "lowercase" },
  copied: { type: "keyword", copy_to: "text" },
  seconds: { type: "date", format: "epoch_second" },
  words: { type: "token_count", analyzer: "standard" },
  unindexed: { type: "long", index: false, doc_values: false },
};
const PROPERTIES: JsonObject = {
  ...LEAVES,
  "@timestamp": { type: "date" },
  open: { dynamic: true, properties: LEAVES },
  object: { properties: LEAVES },
  flat: { subobjects: false, properties: LEAVES },
  nested: { type: "nested", properties: LEAVES },
  disabled: { type: "object", enabled: false },
};
const NAMES = [...Object.keys(LEAVES), "unmapped", "", "_id", "a.b", "object.long", "nested.long", "text.raw"];
const OBJECTS = ["open", "object", "object", "flat", "nested", "disabled"];
const NOISE = [...Buffer.from('"\\{}[],:-+.eE0u \n\0\x1f'), 0x80, 0xc3];

function randomMember(random: Random, depth: number): string {
  const scalar = (): Json => (random.chance(0.1) ? random.int(0, 2 ** 31) * 1000 : randomScalar(random));
  if (depth === 0 && random.chance(0.3)) {
    const value = random.chance(0.9) ? randomObject(random, 1) : spell(random, scalar());
    return `"${random.pick(OBJECTS)}":${random.chance(0.2) ? `[${value},${value}]` : value}`;
  }
  return `${spell(random, random.pick(NAMES))}:${spell(random, random.chance(0.1) ? [scalar(), [scalar()], []] : scalar())}`;
}

/** Its keys may repeat. */
function randomObject(random: Random, depth: number, first: string[] = []): string {
  return `{${[...first, ...Array.from({ length: random.pick([0, 1, 1, 1, 2, 3]) }, () => randomMember(random, depth))].join()}}`;
}

function randomSource(random: Random): Uint8Array {
  const timestamps = random.pick(["", "[]", '["2020-01-01",99999]', ...Array<string>(9).fill('"2020-02-29"')]);
  const bytes = [...Buffer.from(randomObject(random, 0, timestamps ? [`"@timestamp":${timestamps}`] : []))];
  if (random.chance(0.2)) {
    const noise = random.chance(0.7) ? [random.pick(NOISE)] : [];
    bytes.splice(random.int(0, bytes.length), random.pick([0, 1, 1, 999]), ...noise);
  }
  return Uint8Array.from(bytes);
}

function segmentOf(buffer: SegmentBuffer): Buffer {
  const parts: Buffer[] = [];
  const nothing = (): void => {};
  const file = {
    writeAt: (_: number, bytes: Uint8Array) => void parts.push(Buffer.from(bytes)),
    sync: nothing,
    syncInBackground: () => Promise.resolve(),
    close: nothing,
  };
  buffer.write({ create: () => file }, "test.seg", { codec: "default", sort: [] });
  buffer.release();
  return Buffer.concat(parts);
}

/** Indexes the sources that the kernel takes both ways, and returns how many those are. */
function compareWithParser(mapping: Mapping, sources: readonly Uint8Array[]): number {
  const [fast, slow] = [new SegmentBuffer(), new SegmentBuffer()];
  const parsed = new ParsedDocument();
  let seqNo = 0;
  for (const source of sources) {
    const scanned = fast.scan(mapping.plain!, source);
    if (!scanned) continue;
    const document = { id: String(seqNo), routing: undefined, version: 1, seqNo: seqNo++, primaryTerm: 1, source };
    if (mapping.parseDocument(document, parsed)) throw new Error(`new fields in ${Buffer.from(source).toString()}`);
    fast.add(scanned, document);
    slow.add(parsed, document);
  }
  expect(segmentOf(fast).equals(segmentOf(slow))).toBe(true);
  return seqNo;
}

test.each([
  ["an index", {}],
  ["a data stream", TIMESTAMP_REQUIRED],
])("in %s, the kernel takes only what the parser does, and makes the same segment of it", (_, rule) => {
  const random = new Random(Number(process.env.SEED ?? 1));
  const mapping = compileMapping({ dynamic: false, properties: PROPERTIES, ...rule }, {});
  const sources = Array.from({ length: 8000 }, () => randomSource(random));
  expect(compareWithParser(mapping, sources)).toBeGreaterThan(1000);
});

test.each(["byte", "long", "double", "float", "date", "ip", "boolean", "keyword", "text"])(
  "the kernel reads values of type %s as the parser does",
  (type) => {
    const random = new Random(Number(process.env.SEED ?? 2));
    const mapping = compileMapping({ properties: { field: { type } } }, {});
    const sources = Array.from({ length: 2000 }, () => Buffer.from(spell(random, { field: randomScalar(random) })));
    expect(compareWithParser(mapping, sources)).toBeGreaterThan(30);
  },
);

test("documents that outgrow the kernel's room are left to the parser, and nothing leaks", () => {
  const mapping = compileMapping({ dynamic: false, properties: LEAVES }, {});
  const many = (count: number, value: string): string => `[${Array<string>(count).fill(value).join()}]`;
  const sources = [
    '{"long":1,"ip":"1.1.1.1","text":""}',
    ...[4000, 4200, 20_000].map((count) => `{"long":${many(count, "1")}}`),
    `{"text":"${"\\n".repeat(30_000)}","ip":${many(400, '"1.1.1.1"')}}`,
    `{"text":"${"\\n".repeat(16_000)}"}`,
    `{"long":${"[".repeat(2000)}${"]".repeat(2000)}}`,
    `{${Array.from({ length: 5000 }, (_, i) => `"${i}":0`).join()}}`,
  ].map((text) => Buffer.from(text));
  compareWithParser(mapping, [sources[0], sources[0]]);
  const before = allocatedBytes();
  expect(compareWithParser(mapping, sources)).toBe(3);
  expect(allocatedBytes()).toBe(before);
});
