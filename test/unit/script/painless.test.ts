import { stoppedBy } from "../../../node/base/checkpoint.js";
import type { TrawlError } from "../../../node/base/errors.js";
import { parseJson } from "../../../node/base/json.js";
import { compileScript } from "../../../node/script/compile-script.js";
import { readValue, writeValue } from "../../../node/script/json-values.js";
import { compileTemplate } from "../../../node/script/mustache.js";
import { parseScript } from "../../../node/script/script.js";
import { toText, type Value } from "../../../node/script/values.js";
import { PAINLESS_SAMPLES } from "../../support/painless-samples.js";

const run = (script: string | object): Value =>
  compileScript(parseScript(script as string), { name: "test", variables: [] }).run([]);

function failure(source: string): TrawlError {
  try {
    run(source);
  } catch (error) {
    return error as TrawlError;
  }
  throw new Error("the script succeeded");
}

test.each(PAINLESS_SAMPLES)("%s gives %s", (source, result) => {
  expect(toText(run(source))).toBe(result);
});

test("params and sources keep 1.0 apart from 1, and every digit of a long", () => {
  const json = '{"a":1.0,"b":2,"c":9223372036854775807,"d":123456789012345678901234567890,"1":[1.5,"\\""]}';
  expect(writeValue(readValue(json))).toBe(json);
  const script = parseJson(
    '{"source":"[params.a / params.b, params.c - 1]","params":{"a":1.0,"b":2,"c":9223372036854775807}}',
  );
  expect(writeValue(run(script as object))).toBe("[0.5,9223372036854775806]");
});

test.each([
  ["foo + 1", "compile error", "cannot resolve symbol [foo]"],
  ["int x = 1; int x = 2;", "compile error", "already defined"],
  ["def x = 1; [1].each(y -> x = y)", "compile error", "read-only"],
  ["Runtime.getRuntime()", "compile error", "cannot resolve symbol [Runtime]"],
  ["Math.constructor", "compile error", "unknown field"],
  ["(".repeat(5000), "compile error", "nested too deeply"],
  ["''.constructor", "runtime error", "dynamic getter [String, constructor] not found"],
  ["[].__proto__", "runtime error", "Illegal list shortcut"],
  ["[:].hasOwnProperty('a')", "runtime error", "not found"],
  ["def x = 1.5; int y = x", "runtime error", "Cannot cast"],
  ["def zero = 0; 1 / zero", "runtime error", "/ by zero"],
  [
    "int i = 0; try { while (true) { i++ } } catch (Exception e) { 1 }",
    "runtime error",
    "maximum number of statements",
  ],
  ["int f(int x) { f(x) } f(1)", "runtime error", "nested at most"],
  ["def s = 'a'; while (true) { s += s }", "runtime error", "allocate at most"],
  ["new int[2000000000]", "runtime error", "allocate at most"],
  ["def l = [1]; while (true) { l.addAll(l) }", "runtime error", "allocate at most"],
  ["def s = 'a'; for (int i = 0; i < 22; i++) { s += s } while (true) { s.endsWith('b') }", "runtime error", "steps"],
  [`[${"/a{1000}/, ".repeat(60)}1]`, "compile error", "too complex"],
  ["def s = 'a'; for (int i = 0; i < 18; i++) { s += s } /a.*b|a/.split(s)", "runtime error", "steps"],
  ["def l = []; l.add(l); l.toString()", "runtime error", "self-referencing"],
])("%.60s is a %s", (source, reason, cause) => {
  const error = failure(source);
  expect([error.status, error.type, error.message]).toEqual([400, "script_exception", reason]);
  expect(error.cause?.message).toContain(cause);
});

test("an error points at its place in its statement", () => {
  expect(failure("def m = [:]; m.a.b; 1").details).toMatchObject({
    script_stack: ["m.a.b; ", "   ^---- HERE"],
    position: { offset: 16, start: 13, end: 20 },
  });
});

test("a cancellation ends a loop, and cannot be caught", () => {
  const cancelled = new Error("cancelled");
  const check = (): void => {
    throw cancelled;
  };
  expect(stoppedBy({ check }, () => failure("while (true) { try { 1 } catch (Exception e) {} }"))).toBe(cancelled);
});

test.each([
  ["{{q}} {{{q}}} {{missing}}{{! no }}", 'a\\"b a"b '],
  ["{{#list}}<{{.}}>{{/list}}{{^list}}none{{/list}}{{^missing}}!{{/missing}}", "<1><2.0>!"],
  ["{{#map}}{{k}}{{list.1}}{{/map}} {{map.k}}{{constructor}}", "v2.0 v"],
  ["{{#toJson}}map{{/toJson}} {{#join delimiter='|'}}list{{/join delimiter='|'}}", '{"k":"v"} 1|2.0'],
  ["{{#url}}{{#join}}list{{/join}} ~{{/url}}", "1%2C2.0+%7E"],
  ["{{=<% %>=}}<%map.k%>{{q}}", "v{{q}}"],
])("the template %s renders as %s", (template, text) => {
  expect(compileTemplate(template, "json")(readValue('{"q":"a\\"b","list":[1,2.0],"map":{"k":"v"}}'))).toBe(text);
});

test("a template that would render without end is stopped", () => {
  const template = `${"{{#list}}".repeat(40)}${"x".repeat(10_000)}${"{{/list}}".repeat(40)}`;
  expect(() => compileTemplate(template, "json")(readValue('{"list":[1,2]}'))).toThrow("at most");
});
