import { inspect } from "node:util";
import fc from "fast-check";
import { decodeMessage, encodeMessage } from "../../../node/transport/codec.js";

/** Unlike `toEqual`, it sees the order of keys, and is not misled by one named `constructor`. */
const show = (value: unknown): string =>
  inspect(value, { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity });

const text = fc.oneof(
  fc.string({ unit: "binary", maxLength: 100, size: "max" }),
  fc.constantFrom("\ud800", "a\udfffb", "\ufeff", `\ufeff${"é".repeat(100)}`),
);
const key = fc.oneof(text, fc.constantFrom("__proto__", "constructor", "toJSON", "hasOwnProperty", "length", "7"));

const roundTrip = (value: unknown): unknown => decodeMessage(encodeMessage(value));

test("any plain data survives", () => {
  const value = fc.anything({
    key,
    values: [
      text,
      fc.double(),
      fc.maxSafeInteger(),
      fc.bigInt(),
      fc.bigInt64Array(),
      fc.constantFrom(null, undefined, true, -0),
    ],
    withMap: true,
    withSet: true,
    withTypedArray: true,
    maxDepth: 3,
    maxKeys: 4,
  });
  fc.assert(
    fc.property(value, (original) => {
      const before = show(original);
      expect(show(roundTrip(original))).toBe(before);
      expect(show(original)).toBe(before);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a key named __proto__ stays a key", () => {
  const copy = roundTrip(JSON.parse('{"__proto__": {"type": "text"}}'));
  expect(Object.getPrototypeOf(copy)).toBe(Object.prototype);
  expect(JSON.stringify(copy)).toBe('{"__proto__":{"type":"text"}}');
});

test("an object may have more keys than 16 bits count", () => {
  const wide = Object.fromEntries(Array.from({ length: 70_000 }, (_, i) => [`k${i}`, i]));
  expect(JSON.stringify(roundTrip(wide))).toBe(JSON.stringify(wide));
});

test("each typed array arrives in a buffer of its own", () => {
  const backing = new Float64Array([1, 2, 3, 4]);
  const shared = new Int32Array(new SharedArrayBuffer(4)).fill(9);
  const frame = encodeMessage([Buffer.from("odd"), backing.subarray(1, 3), new Uint8Array(), shared]);
  backing.fill(0);
  const views = decodeMessage(frame) as [Buffer, Float64Array, Uint8Array, Int32Array];
  frame.fill(0);
  expect(views[0].toString()).toBe("odd");
  expect(views.slice(1).map((view) => [...view])).toEqual([[2, 3], [], [9]]);
  expect(views.map(({ buffer }) => buffer.byteLength)).toEqual([3, 16, 0, 4]);
  structuredClone(views, { transfer: views.map(({ buffer }) => buffer as ArrayBuffer) });
  expect(views.map(({ length }) => length)).toEqual([0, 0, 0, 0]);
});

test.each([[() => 1], [new Date()], [new Error("no")], [new (class Shard {})()]])("%p is refused", (value) => {
  expect(() => encodeMessage({ value })).toThrow("only plain data");
});

test("a frame that is cut short, too long or of another version is refused", () => {
  const frame = encodeMessage({ name: "a", bytes: new Uint16Array([1, 2]) });
  for (let length = 0; length < frame.length; length++)
    expect(() => decodeMessage(frame.subarray(0, length))).toThrow();
  expect(() => decodeMessage(Buffer.concat([frame, Buffer.of(0)]))).toThrow("not as long");
  expect(() => decodeMessage(Buffer.from(frame).fill(2, 0, 1))).toThrow("version [2]");
  expect(decodeMessage(frame)).toEqual({ name: "a", bytes: new Uint16Array([1, 2]) });
});

test("version 1 keeps its bytes", () => {
  const message = ["a", new Uint8Array([7, 8])];
  const hex = ["01", "13000000", "92a161d4010092aa55696e7438417272617902", "0708"].join("");
  expect(Buffer.from(encodeMessage(message)).toString("hex")).toBe(hex);
  expect(decodeMessage(Buffer.from(hex, "hex"))).toEqual(message);
});
