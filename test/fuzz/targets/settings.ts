import { CLUSTER_SETTINGS } from "../../../node/cluster/settings/cluster-settings.js";
import { JsonMutator } from "../mutate.js";
import { exchange, type HttpInput, type Target } from "../target.js";

const analysis = {
  analyzer: { default: { type: "custom", tokenizer: "grams", filter: ["lowercase"] } },
  tokenizer: { grams: { type: "ngram", min_gram: 1, max_gram: 2 } },
};
const ofIndex = new JsonMutator([
  { index: { refresh_interval: "5s", max_result_window: 50, codec: "best_compression" }, analysis },
  {
    "index.sort.field": ["at"],
    "index.sort.order": ["desc"],
    number_of_routing_shards: 2,
    auto_expand_replicas: "0-1",
  },
  { "mapping.total_fields.limit": 9, "mapping.depth.limit": 3, max_regex_length: 9, translog: { sync_interval: "1s" } },
]);
const ofCluster = new JsonMutator(
  Object.entries(CLUSTER_SETTINGS).map(([name, { fallback }]) => ({ [name]: fallback })),
);
const MAPPINGS = '{"properties":{"at":{"type":"date"}}}';

/** Settings that are accepted must also be usable. */
export const settings: Target<HttpInput> = {
  cases: 30,
  generate(random) {
    if (random.chance(0.6)) {
      return { method: "PUT", path: "/_cluster/settings", body: `{"transient":${ofCluster.text(random)}}` };
    }
    return {
      method: "PUT",
      path: "/set?timeout=1s",
      body: `{"mappings":${MAPPINGS},"settings":${ofIndex.text(random)}}`,
    };
  },
  async check(input, start) {
    const node = await start();
    if ((await exchange(node, input)).status !== 200) return false;
    const isIndex = input.path.startsWith("/set");
    const uses: HttpInput[] = isIndex
      ? [
          { method: "POST", path: "/set/_doc?refresh&timeout=1s", body: '{"at":1,"text":"some words"}' },
          { method: "GET", path: "/set/_search?q=words&timeout=1s" },
          { method: "DELETE", path: "/set" },
        ]
      : [
          { method: "GET", path: "/fuzz/_search" },
          { method: "PUT", path: "/_cluster/settings", body: '{"transient":{"*":null}}' },
        ];
    for (const use of uses) await exchange(node, use);
    return true;
  },
};
