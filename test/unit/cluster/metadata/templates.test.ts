import fc from "fast-check";
import type { JsonObject } from "../../../../node/base/json.js";
import { matchesWildcard } from "../../../../node/base/wildcard.js";
import type { ClusterState } from "../../../../node/cluster/cluster-state.js";
import { addIndex } from "../../../../node/cluster/metadata/create-index.js";
import {
  parseComponentTemplate,
  parseIndexTemplate,
  parseLegacyTemplate,
} from "../../../../node/cluster/metadata/template-json.js";
import { addTemplate, patternsOverlap, removeTemplates } from "../../../../node/cluster/metadata/templates.js";
import { context, ONE_NODE, stateWith } from "../../../support/cluster.js";

const legacy = (state: ClusterState, name: string, json: JsonObject): ClusterState =>
  addTemplate(state, { kind: "legacyTemplates", name, createOnly: false, template: parseLegacyTemplate(json) });
const component = (state: ClusterState, name: string, template: JsonObject): ClusterState =>
  addTemplate(state, {
    kind: "componentTemplates",
    name,
    createOnly: false,
    template: parseComponentTemplate({ template }),
  });
const composable = (state: ClusterState, name: string, json: JsonObject): ClusterState =>
  addTemplate(state, { kind: "indexTemplates", name, createOnly: false, template: parseIndexTemplate(json) });

function field(name: string, type: string): JsonObject {
  return { properties: { [name]: { type } } };
}

test("legacy templates apply by order, and the request comes last", () => {
  let state = legacy(ONE_NODE, "a", {
    index_patterns: "l*",
    order: 1,
    settings: { number_of_shards: 3 },
    mappings: field("x", "long"),
  });
  state = legacy(state, "b", {
    index_patterns: ["*"],
    settings: { number_of_shards: 2, number_of_replicas: 5, refresh_interval: "9s" },
    mappings: field("x", "text"),
    aliases: { "{index}-view": {} },
  });
  const { indices } = stateWith(
    { log: { settings: { number_of_replicas: 0 } }, other: { settings: { hidden: true } } },
    state,
  );
  const log = indices.get("log")!;
  expect(log).toMatchObject({ numberOfShards: 3, numberOfReplicas: 0, mapping: field("x", "long") });
  expect(log.settings["index.refresh_interval"]).toBe("9s");
  expect([...log.aliases.keys()]).toEqual(["log-view"]);
  expect(indices.get("other")!.numberOfShards).toBe(1);
});

test("only the composable template of the highest priority applies, over its components", () => {
  let state = legacy(ONE_NODE, "old", { index_patterns: "*", settings: { number_of_replicas: 7 } });
  state = component(state, "first", { settings: { number_of_shards: 2 }, mappings: field("x", "text") });
  state = component(state, "second", { settings: { number_of_shards: 4 }, mappings: field("y", "ip") });
  state = composable(state, "low", { index_patterns: "l*", template: { aliases: { unused: {} } } });
  state = composable(state, "high", {
    index_patterns: "lo*",
    priority: 1,
    composed_of: ["first", "second", "later"],
    ignore_missing_component_templates: ["later"],
    template: { mappings: field("x", "keyword") },
  });
  expect(stateWith({ log: {} }, state).indices.get("log")).toMatchObject({
    numberOfShards: 4,
    numberOfReplicas: 1,
    mapping: { properties: { x: { type: "keyword" }, y: { type: "ip" } } },
    aliases: new Map(),
  });
});

test("a template that could not make an index is refused when it is put", () => {
  const put = (template: JsonObject) => () => composable(ONE_NODE, "t", { index_patterns: "a*", template });
  expect(put({ settings: { number_of_shard: 1 } })).toThrow("unknown setting [index.number_of_shard]");
  expect(put({ mappings: field("x", "nonsense") })).toThrow("nonsense");
  expect(put({ aliases: { "a b": {} } })).toThrow("Invalid alias name");
  expect(() => composable(ONE_NODE, "t", { index_patterns: "a*", composed_of: ["absent"] })).toThrow("do not exist");
  expect(() => composable(ONE_NODE, "t", { index_patterns: "a*", data_stream: { x: 1 } })).toThrow("[data_stream]");
});

test("a component in use can be neither removed nor changed so as to break its users", () => {
  const analysis = { analyzer: { mine: { tokenizer: "keyword" } } };
  const state = composable(component(ONE_NODE, "part", { settings: { analysis } }), "whole", {
    index_patterns: "a*",
    composed_of: ["part"],
    template: { mappings: { properties: { x: { type: "text", analyzer: "mine" } } } },
  });
  expect(() => component(state, "part", {})).toThrow("after composition is invalid");
  expect(() => removeTemplates(state, { kind: "componentTemplates", patterns: ["p*"] })).toThrow("still in use");
});

test("templates of one priority may not overlap, but one may replace itself", () => {
  const state = composable(ONE_NODE, "a", { index_patterns: "log-*" });
  expect(() => composable(state, "b", { index_patterns: "*-eu" })).toThrow("same priority");
  expect(composable(state, "a", { index_patterns: "*-eu" }).indexTemplates.size).toBe(1);
});

test("patterns overlap exactly when some name fits both", () => {
  const names = [""];
  for (const name of names) if (name.length < 7) names.push(`${name}a`, `${name}b`);
  const pattern = fc.string({ unit: fc.constantFrom("a", "b", "*"), maxLength: 4 });
  const agrees = (a: string, b: string): boolean =>
    patternsOverlap(a, b) === names.some((name) => matchesWildcard(a, name) && matchesWildcard(b, name));
  fc.assert(fc.property(pattern, pattern, agrees), { seed: 3, numRuns: 500 });
});

test("auto-creation follows the template, and then the first rule that matches", () => {
  const rules = { "action.auto_create_index": "-log-secret*,+log-*" };
  const state = composable({ ...ONE_NODE, persistentSettings: rules }, "t", {
    index_patterns: "metric*",
    allow_auto_create: true,
  });
  const create = (name: string): boolean => addIndex(state, { name, auto: true }, context).indices.has(name);
  expect([create("log-1"), create("metrics")]).toEqual([true, true]);
  for (const name of ["log-secret", "other"]) expect(() => create(name)).toThrow(`no such index [${name}] and`);
});
