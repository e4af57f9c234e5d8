import { PipelineStore } from "../../../node/ingest/pipeline-store.js";
import { simulate } from "../../../node/ingest/simulate.js";
import { INGEST_SAMPLES } from "../../support/ingest-samples.js";

function simulateText(body: string, stored: Record<string, object[]> = {}, verbose = false): string {
  const rows = Object.entries(stored).map(
    ([id, processors]) => [id, { source: JSON.stringify({ processors }), steps: [] }] as const,
  );
  const request = { body: Buffer.from(body), id: undefined, verbose, now: Date.UTC(2024, 5, 1) };
  return simulate(request, new PipelineStore(new Map(rows), new Map()));
}

function run(
  processors: object[],
  _source: object,
  stored?: Record<string, object[]>,
  verbose?: boolean,
): ReturnType<typeof JSON.parse> {
  const body = JSON.stringify({ pipeline: { processors }, docs: [{ _index: "logs", _source }] });
  return JSON.parse(simulateText(body, stored, verbose)).docs[0];
}

test.each(INGEST_SAMPLES)("%j on %j", (processor, source, expected) => {
  const { doc, error } = run([processor], source);
  if (typeof expected === "string") expect(error.reason).toContain(expected);
  else expect(doc?._source ?? error).toEqual({ ...source, ...expected });
});

test.each([
  [{ geoip: { field: "a" } }, "does not support the [geoip] processor"],
  [{ constructor: {} }, "No processor type exists with name [constructor]"],
  [{ trim: { field: "a", colour: 1 } }, "doesn't support one or more provided configuration parameters [colour]"],
  [{ trim: { field: 1 } }, "[field] property isn't a string"],
  [{ grok: { field: "a", patterns: ["%{A}"], pattern_definitions: { A: "%{B}", B: "%{A}" } } }, "circular reference"],
  [{ grok: { field: "a", patterns: ["(a)\\1"] } }, "back references are not supported"],
  [{ gsub: { field: "a", pattern: "(?<=a+)b", replacement: "" } }, "a lookbehind must have a greatest length"],
  [{ dissect: { field: "a", pattern: "%{*k} %{v}" } }, "invalid key/reference associations"],
  [{ date: { field: "a", formats: ["MMM"], locale: "xx" } }, "the locale [xx] is not supported"],
  [{ drop: { if: "ctx.a ==" } }, "compile error"],
])("%j is refused", (processor, reason) => {
  expect(() => run([processor], {})).toThrow(reason);
});

test("numbers keep their digits and their kind", () => {
  const source = '{"big":9007199254740993,"huge":18446744073709551615,"real":1.0,"text":"9007199254740995"}';
  const processors = '[{"set":{"field":"set","value":2.0}},{"convert":{"field":"text","type":"long"}}]';
  expect(simulateText(`{"pipeline":{"processors":${processors}},"docs":[{"_source":${source}}]}`)).toContain(
    '{"big":9007199254740993,"huge":18446744073709551615,"real":1.0,"text":9007199254740995,"set":2.0}',
  );
});

test("a date without a year is in this one", () => {
  const { doc } = run([{ date: { field: "a", formats: ["MMM  d HH:mm:ss"] } }], { a: "Feb  9 01:02:03" });
  expect(doc._source["@timestamp"]).toBe("2024-02-09T01:02:03.000Z");
});

test("work and growth are bounded, whatever the pipeline does about failures", () => {
  const doubling = Array.from({ length: 40 }, () => ({
    set: { field: "a", value: "{{a}}{{a}}", ignore_failure: true },
  }));
  expect(run(doubling, { a: "x" }).error.reason).toContain("may allocate at most");
  const callTwice = (i: number): object[] =>
    [0, 1].map(() => ({ pipeline: { name: `p${i + 1}`, ignore_missing_pipeline: true } }));
  const stored = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`p${i}`, callTwice(i)]));
  expect(run(callTwice(0), {}, stored).error.reason).toMatch(/^A pipeline may/);
  expect(run([{ script: "ctx.self = ctx" }], {}).error.reason).toContain("self-referencing");
});

test("a verbose simulation tells of every step", () => {
  const processors = [
    { set: { field: "a", value: 1, if: "false" } },
    { fail: { message: "m", ignore_failure: true } },
    { pipeline: { name: "inner" } },
    { drop: {} },
  ];
  const inner = [{ trim: { field: "b", tag: "t", on_failure: [{ terminate: {} }] } }, { drop: {} }];
  const results = run(processors, {}, { inner }, true).processor_results;
  expect(results.map((each) => `${each.processor_type} ${each.status}`)).toEqual([
    ...["set skipped", "fail error_ignored", "pipeline success", "trim error", "terminate success", "drop dropped"],
  ]);
  expect(results[0].if).toEqual({ condition: "false", result: false });
  expect(results[4].doc._ingest).toMatchObject({ pipeline: "inner", on_failure_processor_tag: "t" });
});
