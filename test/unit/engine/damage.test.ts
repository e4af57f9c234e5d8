import { openSegment } from "../../../node/engine/segment/segment-reader.js";
import { pageCache } from "../../../node/engine/segment/page-cache.js";
import { request, SimulatedShard } from "../../support/simulated-shard.js";

test("bytes that go bad after they were first read are not served", async () => {
  const shard = new SimulatedShard({ mapping: { dynamic: false } }).open();
  const noise = (): string => Array.from({ length: 400 }, () => shard.random.int(0, 2 ** 30).toString(36)).join("");
  await shard.write(
    Array.from({ length: 60 }, (_, i) => request("index", `${i}`, { text: noise() })),
    "true",
  );
  const segment = openSegment(shard.disk, shard.snapshot.segments[0].path);
  const readAll = (): string[] => {
    pageCache.clear();
    return Array.from({ length: 60 }, (_, doc) => Buffer.from(segment.document(doc).source).toString());
  };
  const sources = readAll();
  for (let round = 0; round < 2; round++) expect(readAll()).toEqual(sources);
  for (let nth = 0; nth < 8; nth++) {
    let reads = 0;
    // One wrong read may be made good by reading again, so all from the nth on are wrong.
    shard.disk.readFault = () => (reads++ >= nth ? "flip" : undefined);
    expect(readAll).toThrow("checksum mismatch");
  }
});

test("merges report a damaged segment once and go round it, and the writer goes on", async () => {
  const shard = new SimulatedShard().open();
  await shard.write([request("index", "first", {})], "true");
  const { path } = shard.snapshot.segments[0];
  const bytes = shard.disk.contents(path);
  shard.disk.setContents(path, bytes.with(0, bytes[0] ^ 1));
  for (let i = 0; i < 12; i++) {
    await shard.write([request("create", `${i}`, {}, { generatedId: true })], "true");
    await shard.clock.advance(100);
  }
  expect([shard.damage?.type, shard.failure]).toEqual(["corrupt_index_exception", undefined]);
  expect(shard.snapshot.segments[0].path).toBe(path);
  expect(shard.snapshot.segments.length).toBeLessThan(6);
});
