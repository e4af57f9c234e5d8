/** The built-in data streams. They are made so that a field of the wrong kind, or one too many, costs no event. */
import type { JsonObject } from "../base/json.js";
import type { IndexTemplate } from "../cluster/cluster-state.js";
import type { PolicyDefinition } from "./policies/tables.js";

export interface Stack {
  /** Of both the template and the policy. */
  readonly name: string;
  readonly policy: PolicyDefinition;
  readonly template: IndexTemplate;
  readonly components: ReadonlyMap<
    string,
    { readonly settings?: Record<string, string>; readonly mappings?: JsonObject }
  >;
}

const PROSE = ["message", "*.message", "msg", "log", "body.text", "*stack_trace", "*stacktrace"];

const STRINGS: JsonObject[] = [
  // Even if the first message is a number, which would leave all later ones unsearchable.
  { messages_as_text: { path_match: PROSE, unmatch_mapping_type: "object", mapping: { type: "text" } } },
  { strings_as_keyword: { match_mapping_type: "string", mapping: { type: "keyword", ignore_above: 1024 } } },
];

const METRICS: JsonObject[] = [
  // A gauge whose first value happens to be whole must not lose the fractions of later ones.
  { numbers_as_double: { match_mapping_type: ["long", "double"], mapping: { type: "double" } } },
  // The OpenTelemetry collector chooses among these by name.
  ...Object.entries<JsonObject>({
    counter_long: { type: "long" },
    gauge_long: { type: "long" },
    counter_double: { type: "double" },
    gauge_double: { type: "double" },
    histogram: { type: "histogram" },
    summary: { type: "aggregate_metric_double", metrics: ["sum", "value_count"], default_metric: "value_count" },
  }).map(([name, mapping]) => ({ [name]: { mapping } })),
];

function stack(name: string, dynamicTemplates: JsonObject[]): Stack {
  const settings = {
    "index.lifecycle.name": name,
    "index.default_timestamp": "true",
    "index.mapping.ignore_malformed": "true",
    "index.mapping.total_fields.ignore_dynamic_beyond_limit": "true",
  };
  const mappings = {
    // So that `error` may be a string in one event and an object in the next.
    subobjects: false,
    date_detection: false,
    dynamic_templates: dynamicTemplates,
    properties: { "@timestamp": { type: "date", ignore_malformed: false } },
  };
  const custom = `${name}@custom`;
  const components = new Map(
    Object.entries({ [`${name}@settings`]: { settings }, [`${name}@mappings`]: { mappings } }),
  );
  return {
    name,
    components,
    policy: {
      phases: { hot: { min_age: "0ms", actions: { rollover: { max_age: "30d", max_primary_shard_size: "50gb" } } } },
      meta: { managed: true, description: `rolls ${name} over, and deletes nothing` },
    },
    template: {
      patterns: [`${name}-*-*`],
      priority: 100,
      composedOf: [...components.keys(), custom],
      optionalComponents: [custom],
      allowAutoCreate: true,
      dataStream: { hidden: false, allowCustomRouting: false },
      meta: { managed: true, description: `data streams of ${name}; put changes in the component template ${custom}` },
    },
  };
}

export const STACKS = [stack("logs", STRINGS), stack("metrics", [...STRINGS, ...METRICS]), stack("traces", STRINGS)];
