import fc from "fast-check";
import { stamped } from "../../../node/coordinator/documents/default-timestamp.js";

const NOW = "2030-01-31T12:00:00.000Z";
const stamp = (text: string): string => Buffer.from(stamped(Buffer.from(text), Date.parse(NOW))).toString();

test("an object gets the time unless it has one at its top", () => {
  const key = fc.oneof(fc.constant("@timestamp"), fc.string());
  const event = fc.dictionary(key, fc.oneof(fc.jsonValue(), fc.dictionary(key, key)));
  const property = fc.property(event, fc.nat(2), (fields, indent) => {
    const text = JSON.stringify(fields, null, indent);
    const parsed = JSON.parse(text);
    expect(JSON.parse(stamp(text))).toEqual({ ...parsed, "@timestamp": parsed["@timestamp"] ?? NOW });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(['{"\\u0040timestamp":1}', "[]", "", "12"])("%s stays as it is", (text) => expect(stamp(text)).toBe(text));

test.each(["{", '{"a', '{"a":', '{"\\x":1}', '{"a":"b""c"}', "{,}", '{"a":[[', '{"@timestamp":nullx}'])(
  "%s stays malformed",
  (text) => {
    const result = stamp(text);
    expect(() => JSON.parse(result)).toThrow();
  },
);
