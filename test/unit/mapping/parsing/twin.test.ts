import { buildAnalysis } from "../../../../node/analysis/index-analysis.js";
import { TrawlError } from "../../../../node/base/errors.js";
import { isArray, isObject, parseJson, type Json, type JsonObject } from "../../../../node/base/json.js";
import { compileMapping } from "../../../../node/mapping/compile-mapping.js";
import { nameProblem } from "../../../../node/mapping/definition/definitions.js";
import { mappingSettings } from "../../../../node/mapping/mapping-settings.js";
import { buildObject, type MappingNode, type ObjectNode } from "../../../../node/mapping/mapping-tree.js";
import { ParsedDocument } from "../../../../node/mapping/parsed-document.js";
import { sourceValue } from "../../../../node/mapping/types/field-kind.js";
import { Random } from "../../../support/random.js";
import { parse, readTape, refusal, type Values } from "../support.js";
import { randomScalar, spell } from "./random-json.js";

const lenient = (type: string): JsonObject => ({ type, ignore_malformed: true });
const LEAVES: JsonObject = {
  keyword: { type: "keyword", ignore_above: 12, null_value: "none" },
  text: { type: "text", fields: { raw: { type: "keyword" }, words: { type: "text", analyzer: "whitespace" } } },
  'naïve "name"': { type: "keyword", normalizer: "lowercase" },
  ...Object.fromEntries(
    ["byte", "long", "unsigned_long", "double", "float", "half_float", "date", "date_nanos", "ip", "boolean"].map(
      (type) => [type, lenient(type)],
    ),
  ),
};
const MAPPING: JsonObject = {
  dynamic: "false",
  properties: {
    ...LEAVES,
    object: { properties: LEAVES },
    nested: { type: "nested", properties: { ...LEAVES, nested: { type: "nested", properties: LEAVES } } },
  },
};
const context = { analysis: buildAnalysis({}), settings: mappingSettings({}), copiedFrom: new Map() };
const tree = buildObject(undefined, "", MAPPING, context);

/** The slow twin: parses the whole source, and sends each value down its field's general path. */
function parseSlowly(text: string): Values[] {
  const documents: Values[] = [];
  const ignored = new Set<string>();
  const visit = (node: MappingNode | undefined, value: Json, tape: ParsedDocument): void => {
    if (isArray(value)) return value.forEach((item) => visit(node, item, tape));
    if (node?.kind === "object" && isObject(value)) {
      const own = node.nested ? new ParsedDocument() : tape;
      for (const [name, member] of Object.entries(value)) visit(node.children.get(name), member ?? null, own);
      if (node.nested) documents.push({ ...readTape(own)[0], _nested_path: [node.path] });
    }
    for (const target of node?.kind === "leaf" ? node.targets : []) {
      const given = value === null ? target.nullValue : sourceValue(value);
      try {
        if (given && !target.index(given, tape)) ignored.add(target.type.path);
      } catch (error) {
        if (!(error instanceof TrawlError)) throw error;
        ignored.add(target.type.path);
      }
    }
  };
  const root = new ParsedDocument();
  visit(tree, parseJson(text), root);
  return [...documents, { ...readTape(root)[0], ...(ignored.size > 0 && { _ignored: [...ignored] }) }];
}

function randomObject(random: Random, object: ObjectNode): JsonObject {
  const names = [...object.children.keys(), "unmapped"];
  const members = Array.from({ length: random.int(0, 8) }, (): [string, Json] => {
    const name = random.pick(names);
    const node = object.children.get(name);
    const one = (): Json => (node?.kind === "object" ? randomObject(random, node) : randomScalar(random));
    return [name, random.chance(0.3) ? [one(), [one(), []]] : one()];
  });
  return Object.fromEntries(members);
}

test("the scanner and its shortcuts index what the general path does", () => {
  const random = new Random(1);
  const mapping = compileMapping(MAPPING, {});
  for (let i = 0; i < 1500; i++) {
    const text = spell(random, randomObject(random, tree));
    expect([text, parse(mapping, text)]).toEqual([text, parseSlowly(text)]);
  }
});

test("a damaged source is refused exactly if it is not a JSON object in UTF-8", () => {
  const random = new Random(2);
  const mapping = compileMapping({ dynamic: false, properties: { k: { type: "keyword" }, n: lenient("double") } }, {});
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const noise = [...Buffer.from('"\\{}[],:-+.eE0u \n\0\x1f'), 0x80, 0xc3, 0xed, 0xff];
  const verdicts = new Set<boolean>();
  for (let i = 0; i < 6000; i++) {
    const bytes = [
      ...Buffer.from(
        spell(random, { k: randomScalar(random), n: [randomScalar(random)], other: { x: randomScalar(random) } }),
      ),
    ];
    bytes.splice(
      random.int(0, bytes.length),
      random.pick([0, 1, 1, 999]),
      ...(random.chance(0.7) ? [random.pick(noise)] : []),
    );
    // What follows a source in its buffer must never be read.
    const source = Uint8Array.from([0x22, ...bytes, ...Buffer.from('"}]}')]).subarray(1, 1 + bytes.length);
    let valid: boolean;
    try {
      const json: unknown = JSON.parse(decoder.decode(source));
      valid = isObject(json) && Object.keys(json).every((name) => nameProblem(name, true) === undefined);
    } catch {
      valid = false;
    }
    verdicts.add(valid);
    const text = Buffer.from(source).toString("latin1");
    expect([text, refusal(() => parse(mapping, source)) === "accepted"]).toEqual([text, valid]);
  }
  expect(verdicts.size).toBe(2);
});
