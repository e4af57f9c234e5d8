import fc from "fast-check";
import { resolveIndices } from "../../../node/cluster/index-resolver.js";
import { parsePreference } from "../../../node/cluster/preference.js";
import { routingHash } from "../../../node/cluster/routing-hash.js";
import { defaultRoutingShards, readableCopies, searchShards, shardFor } from "../../../node/cluster/routing.js";
import { indicesOptions } from "../../../node/http/indices-options.js";
import { NODE_ID, stateWith } from "../../support/cluster.js";

const state = stateWith({
  n1: { settings: { number_of_shards: 1 } },
  n2: { settings: { number_of_shards: 2 } },
  n3: { settings: { number_of_shards: 3 } },
  n4: { settings: { number_of_shards: 4 } },
  n5: { settings: { number_of_shards: 5 }, aliases: { art: { routing: "art" }, both: { search_routing: "art,tech" } } },
  plain: { settings: { number_of_shards: 5, number_of_routing_shards: 5 } },
  partitioned: {
    settings: { number_of_shards: 8, number_of_routing_shards: 8, routing_partition_size: 3 },
    mappings: { _routing: { required: true } },
  },
});
const options = indicesOptions({ boolean: () => undefined, list: () => undefined }, 0);

function visited(name: string, routing?: string[], preference?: string): number[] {
  const parsed = parsePreference(preference, state, NODE_ID);
  return searchShards(resolveIndices(state, [name], options), routing, parsed)
    .filter(({ index, shard }) => readableCopies(state, { indexUuid: index.uuid, shard }, parsed).length > 0)
    .map(({ shard }) => shard);
}

/** The textbook algorithm, over bytes and with unbounded integers. */
function murmur3(bytes: Buffer): number {
  const wrap = (value: bigint): bigint => BigInt.asUintN(32, value);
  const rotate = (value: bigint, by: bigint): bigint => wrap((value << by) | (value >> (32n - by)));
  let hash = 0n;
  for (let offset = 0; offset < bytes.length; offset += 4) {
    const length = Math.min(4, bytes.length - offset);
    hash ^= wrap(rotate(wrap(BigInt(bytes.readUIntLE(offset, length)) * 0xcc9e2d51n), 15n) * 0x1b873593n);
    if (length === 4) hash = wrap(rotate(hash, 13n) * 5n + 0xe6546b64n);
  }
  hash ^= BigInt(bytes.length);
  hash = wrap((hash ^ (hash >> 16n)) * 0x85ebca6bn);
  hash = wrap((hash ^ (hash >> 13n)) * 0xc2b2ae35n);
  return Number(BigInt.asIntN(32, hash ^ (hash >> 16n)));
}

test.each([
  ["1", -126235597, [0, 0, 2, 0, 4, 3]],
  ["2", -303927213, [0, 0, 1, 0, 3, 2]],
  ["3", -1151172406, [0, 0, 1, 0, 0, 4]],
  ["42", 767888706, [0, 0, 0, 1, 0, 1]],
  ["a", 1867108634, [0, 0, 0, 1, 1, 4]],
  ["art", 912207414, [0, 1, 0, 2, 0, 4]],
  ["tech", -1560125786, [0, 1, 0, 2, 2, 4]],
  ["hello", -675079799, [0, 0, 2, 1, 4, 1]],
  ["AXAZneexUrtT20En6TpH", -2023981970, [0, 0, 2, 0, 0, 0]],
  ["user-1001", -2084627665, [0, 1, 0, 3, 1, 0]],
  ["a/b c", -1031860354, [0, 1, 2, 3, 0, 1]],
  ["é", 1105794559, [0, 0, 1, 1, 4, 4]],
  ["文科", 465225185, [0, 0, 2, 1, 1, 0]],
  ["😀", 1443257913, [0, 1, 0, 2, 2, 3]],
])("%s lands where OpenSearch puts it", (key, hash, shards) => {
  const indices = ["n1", "n2", "n3", "n4", "n5", "plain"].map((name) => state.indices.get(name)!);
  expect(routingHash(key)).toBe(hash);
  expect(indices.map((index) => shardFor(index, key, undefined))).toEqual(shards);
  expect(indices.map((index) => shardFor(index, "other", key))).toEqual(shards);
});

test("the hash is MurmurHash3 of UTF-16", () => {
  const agrees = (text: string): boolean => routingHash(text) === murmur3(Buffer.from(text, "utf16le"));
  fc.assert(fc.property(fc.string({ unit: "binary" }), agrees), { seed: 1 });
});

test("routing shards default to the largest doubling within 1024", () => {
  expect([1, 2, 3, 4, 5, 1024].map(defaultRoutingShards)).toEqual([1024, 1024, 768, 1024, 640, 2048]);
});

test("a routed search visits every shard that a partitioned key can reach, and no other", () => {
  const index = state.indices.get("partitioned")!;
  const check = (key: string): void => {
    const reached = new Set(Array.from({ length: 50 }, (_, id) => shardFor(index, String(id), key)));
    expect(visited("partitioned", [key])).toEqual([...reached].sort());
  };
  fc.assert(fc.property(fc.string({ minLength: 1 }), check), { seed: 2 });
});

test("an alias's routing narrows the request's", () => {
  expect(visited("n5")).toEqual([0, 1, 2, 3, 4]);
  expect(visited("n5", ["art", "tech"])).toEqual([0, 2]);
  expect(visited("both")).toEqual([0, 2]);
  expect(visited("both", ["tech", "1"])).toEqual([2]);
  expect(visited("art", ["tech"])).toEqual([]);
});

test.each([
  ...["user-7", "_local", "_only_local", "_primary", "_primary_first", "_replica_first", "_prefer_nodes:nobody"],
  ...["_only_nodes:n*", "_only_nodes:box_type:warm", `_only_nodes:${NODE_ID}`],
])("preference %s reaches every shard", (preference) => {
  expect(visited("n3", undefined, preference)).toEqual([0, 1, 2]);
});

test.each([
  ["_shards:2,3", [2, 3]],
  ["_shards:2,3|_local", [2, 3]],
  ["_shards:9", []],
  ["_replica", []],
])("preference %s leaves shards %j", (preference, shards) => {
  expect(visited("n5", undefined, preference)).toEqual(shards);
});

test.each(["_bogus", "_local|_shards:2", "_only_nodes:nobody", "_shards:x"])(
  "preference %s is refused",
  (preference) => {
    expect(() => visited("n5", undefined, preference)).toThrow(expect.objectContaining({ status: 400 }));
  },
);
