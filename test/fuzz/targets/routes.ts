import { routes as ROUTES } from "../../../node/http/routes.js";
import type { Random } from "../../support/random.js";
import { JsonMutator, mutateText, ODD_TEXTS } from "../mutate.js";
import { createIndex } from "../samples/index.js";
import { BUCKETS, QUERIES, SEARCHES } from "../samples/searches.js";
import { exchange, type HttpInput, type Target } from "../target.js";

const UNIVERSAL = ["pretty", "human", "error_trace", "filter_path", "format", "source", "source_content_type"];
const VALUES = [
  "true",
  "false",
  "1",
  "5",
  "1ms",
  "all",
  "fuzz",
  "tag",
  "tag:desc,at",
  "open,hidden",
  "json",
  "**.a,-b",
  "_local",
];
const NAMES = ["fuzz", "fuzz", "other", "f*,-x", "_all", "1", "tag", "<fuzz{now/d{yyyy|+01:00}}>"];

const alias = { filter: QUERIES[0], routing: "1", is_write_index: true };
/** By a part of the path. None names a host or holds a password, so the node stays open and calls nobody. */
const BODIES = Object.entries({
  scroll: [{ scroll_id: "AAAA", scroll: "1s" }],
  _pit: [{ id: "AAAA" }],
  _msearch: [{ index: "fuzz", preference: "_local" }],
  _search: [...SEARCHES, { aggs: { a: BUCKETS[0] }, indices_boost: [{ fuzz: 2 }] }, { pit: { id: "AAAA" } }],
  _count: [{ query: { terms: { tag: { index: "fuzz", id: "2", path: "tag" } } } }],
  _validate: QUERIES.map((query) => ({ query })),
  _mget: [{ docs: [{ _index: "fuzz", _id: "2", _source: ["tag"], stored_fields: ["body"] }] }, { ids: ["1"] }],
  _update: [{ doc: { count: 1 }, upsert: {} }],
  _aliases: [
    { actions: [{ add: { index: "fuzz", alias: "b", ...alias } }, { remove: { indices: ["f*"], alias: "b" } }] },
  ],
  _alias: [alias],
  _index_template: [{ index_patterns: ["t*"], priority: 1, composed_of: [], template: { aliases: { c: alias } } }],
  _component_template: [{ template: { mappings: { dynamic: false } }, version: 1, _meta: {} }],
  _template: [{ index_patterns: ["t*"], order: 1, settings: { number_of_replicas: 0 } }],
  _mapping: [{ properties: { extra: { type: "keyword" } } }],
  _settings: [{ index: { max_result_window: 9 } }],
  _analyze: [{ field: "title", text: "foxes" }],
  _field_caps: [{ fields: ["*"], index_filter: QUERIES[0] }],
  reroute: [{ commands: [{ move: { index: "fuzz", shard: 0, from_node: "a", to_node: "b" } }] }],
  explain: [{ index: "fuzz", shard: 0, primary: true }],
  role: [{ cluster: ["monitor"], indices: [{ names: ["f*"], privileges: ["read"] }] }],
  "": [{ tag: "a" }, {}],
}).map(([part, samples]) => ({ part, mutator: new JsonMutator(samples) }));

function odd(random: Random, usual: readonly string[]): string {
  const text = random.pick(random.chance(0.25) ? ODD_TEXTS : usual);
  const changed = random.chance(0.15) ? mutateText(random, text, usual).slice(0, 1000) : text;
  return encodeURIComponent(changed.toWellFormed()) + (random.chance(0.01) ? "%ff%" : "");
}

/** Every route of the table, with odd names, parameters and bodies. */
export const routes: Target<HttpInput> = {
  cases: 200,
  generate(random) {
    const route = random.pick(ROUTES);
    const [method, pattern] = [random.pick(route.methods), random.pick(route.paths)];
    const own = route.params?.length ? route.params : UNIVERSAL;
    const names = Array.from({ length: random.int(0, 3) }, () => random.pick(random.chance(0.85) ? own : UNIVERSAL));
    const query = new Map(names.map((name) => [name, odd(random, VALUES)]));
    // To wait as long as it was told to is no hang.
    if (own.includes("timeout") && names.some((name) => name.startsWith("wait_for"))) query.set("timeout", "5ms");
    const path = pattern.replace(/\{\w+\}/g, () => odd(random, NAMES));
    const { part, mutator } = BODIES.find((each) => pattern.includes(each.part))!;
    const hasBody = method !== "HEAD" && random.chance(part !== "" || method === "PUT" ? 0.8 : 0.15);
    const body = hasBody ? `${mutator.text(random)}\n${part === "_msearch" ? "{}\n" : ""}` : undefined;
    return { method, path: `${path}?${Array.from(query, (pair) => pair.join("=")).join("&")}`, body };
  },
  async check(input, start) {
    const node = await start();
    const { status } = await exchange(node, input);
    const mayHaveSpoilt = input.method === "DELETE" || /_close|_block|_settings/.test(input.path);
    if (status < 300 && mayHaveSpoilt && input.method !== "GET") {
      const { body } = await node.request("POST", "/fuzz/_update/2?timeout=1s", { doc: {} });
      if (body.error) await createIndex(node);
    }
    return status < 400;
  },
};
