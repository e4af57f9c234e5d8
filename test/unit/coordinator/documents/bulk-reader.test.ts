import fc from "fast-check";
import { parseActionLine } from "../../../../node/coordinator/documents/action-line.js";
import { BulkReader } from "../../../../node/coordinator/documents/bulk-reader.js";
import { generateId } from "../../../../node/coordinator/documents/generated-id.js";

const DEFAULTS = { index: "default", routing: "r", modifiers: {} };

function readAll(body: string): unknown[] {
  const reader = new BulkReader(Buffer.from(body), DEFAULTS);
  const entries = [];
  for (let action = reader.action(); action; action = reader.action()) {
    entries.push([action, Buffer.from(reader.document(action)).toString()]);
  }
  return entries;
}

test("the quick reading of action lines agrees with the general one", () => {
  const text = fc.constantFrom("a", "b", "ab", "", "é", 'q"', "a\\b", "{},", 7);
  const keys = { _index: text, _id: text, _type: text, routing: text, version: fc.nat(3) };
  const kind = fc.constantFrom("index", "create", "update", "delete");
  const entry = fc.tuple(
    kind,
    fc.record(keys, { requiredKeys: [] }),
    fc.boolean(),
    fc.constantFrom("\n", "\r\n"),
    fc.nat(1),
  );
  const property = fc.property(fc.array(entry), (entries) => {
    let body = "";
    const expected = entries.map(([kind, parameters, spaced, newline, blanks], i) => {
      const line = JSON.stringify({ [kind]: parameters }, null, spaced ? 1 : 0).replaceAll("\n", "");
      const document = kind === "delete" ? "" : `{"n":${i}}`;
      body += line + newline + (document && document + newline) + newline.repeat(blanks);
      return [parseActionLine(Buffer.from(line), 0, DEFAULTS), document];
    });
    expect(readAll(body)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['{"index":{}}\n{}\n\n{}\n', "line [4], expected FIELD_NAME but found [END_OBJECT]"],
  ['{"title":"no action"}\n', "but found [title]"],
  ['{"index":{"_id":"1"}} x\n{}\n', "line [1], malformed JSON"],
  ['{"index":{"_id":"1",}}\n{}\n', "line [1], malformed JSON"],
  ['{"index":{"_parent":"1"}}\n{}\n', "unknown parameter [_parent]"],
  ['{"index":{}}\n', "no document follows"],
  ['{"index":{}}\n{"a":"cut of', "is cut off"],
])("refuses %j", (body, reason) => {
  expect(() => readAll(body)).toThrow(reason);
});

test("generated ids are distinct and safe in a URL, even when the clock stands still or goes back", () => {
  const ids = [5000, 5000, 0, 5000].flatMap((now) => Array.from({ length: 5000 }, () => generateId(now)));
  expect(new Set(ids).size).toBe(ids.length);
  expect(ids.filter((id) => !/^[\w-]{20}$/.test(id))).toEqual([]);
});
