import { readFileSync } from "node:fs";
import { readableBytes } from "../../../../node/base/readable-bytes.js";
import { encodeStub, throughStub } from "../../../../node/engine/segment/stub.js";

const SEGMENT = { indexUuid: "u", repository: "r", blob: "blobs/c/a.seg", sizeBytes: 100, checksums: [7] };
const SAMPLE = readFileSync("test/fixtures/stub-v1");

function read(stub: Uint8Array, offset: number, length: number): string {
  const target = Buffer.alloc(length);
  throughStub(readableBytes("s", stub), "s", () => (_, part) => void part.fill(0x3f)).readAt(offset, target);
  return target.toString();
}

test("a stub of version 1 is written and read, and what it has not pinned comes from the repository", () => {
  const pins = [
    { offset: 96, bytes: Buffer.from("tail") },
    { offset: 10, bytes: Buffer.from("header") },
  ];
  expect(encodeStub(SEGMENT, pins).equals(SAMPLE)).toBe(true);
  expect([read(SAMPLE, 96, 4), read(SAMPLE, 12, 3), read(SAMPLE, 14, 3)]).toEqual(["tail", "ade", "???"]);
  expect(() => read(SAMPLE.with(30, 0), 0, 1)).toThrow("checksum mismatch");
});
