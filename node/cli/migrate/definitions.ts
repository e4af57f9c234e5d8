/** The named things of a cluster besides its indices: how each kind is listed, and what it is sent back as. */
import { isArray, isObject, type Json, type JsonObject } from "../../base/json.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { flattenSettings } from "../../cluster/settings/flat-settings.js";
import type { Cluster } from "./cluster.js";

export type KindName = keyof typeof KINDS;

export interface Definition {
  readonly kind: KindName;
  readonly name: string;
  readonly body: JsonObject;
}

interface Kind {
  /** Where one is put, before its name. */
  readonly base: string;
  readonly list: string;
  readonly read: (reply: JsonObject) => [name: string, body: JsonObject][];
}

/** A server adds these to what it was given. */
const STAMPS = ["created_date", "created_date_millis", "modified_date", "modified_date_millis"];

export const objectOf = (json: Json | undefined): JsonObject => (isObject(json) ? json : {});
export const listOf = (json: Json | undefined): readonly Json[] => (isArray(json) ? json : []);
export const namesIn = (json: Json | undefined): string[] => [json].flat().filter((name) => typeof name === "string");

export function without(json: JsonObject, isDropped: (key: string, value: Json | undefined) => boolean): JsonObject {
  return Object.fromEntries(Object.entries(json).filter(([key, value]) => !isDropped(key, value)));
}

function entries(json: Json | undefined): [string, JsonObject][] {
  return Object.entries(objectOf(json)).map(([name, body]) => [name, objectOf(body)]);
}

function templates(reply: JsonObject, key: string): [string, JsonObject][] {
  return listOf(reply[`${key}s`]).map((each) => [objectOf(each).name as string, objectOf(objectOf(each)[key])]);
}

/** Leaves out what only restates a default: OpenSearch names the timestamp, and Elasticsearch shows what is off. */
function plainStream(template: JsonObject): JsonObject {
  if (!template.data_stream) return template;
  const isDefault = (_: string, value: Json | undefined): boolean =>
    value === false || objectOf(value).name === "@timestamp";
  return { ...template, data_stream: without(objectOf(template.data_stream), isDefault) };
}

/** In the order in which they can be put: each may name only those before it. */
export const KINDS = {
  script: {
    base: "/_scripts/",
    list: "/_cluster/state/metadata?filter_path=metadata.stored_scripts",
    read: (reply) => entries(objectOf(reply.metadata).stored_scripts).map(([id, script]) => [id, { script }]),
  },
  pipeline: { base: "/_ingest/pipeline/", list: "/_ingest/pipeline", read: entries },
  "lifecycle policy": {
    base: "/_ilm/policy/",
    list: "/_ilm/policy",
    read: (reply) => entries(reply).map(([name, { policy }]) => [name, { policy }]),
  },
  "component template": {
    base: "/_component_template/",
    list: "/_component_template",
    read: (reply) => templates(reply, "component_template"),
  },
  "index template": {
    base: "/_index_template/",
    list: "/_index_template",
    read: (reply) => templates(reply, "index_template").map(([name, body]) => [name, plainStream(body)]),
  },
  "legacy template": { base: "/_template/", list: "/_template", read: entries },
} satisfies Record<string, Kind>;

export const labelOf = ({ kind, name }: Pick<Definition, "kind" | "name">): string => `${kind} [${name}]`;
export const isTemplate = ({ kind }: Definition): boolean => kind.endsWith("template");

/** The `settings`, `mappings` and `aliases` of a template. */
export const contentOf = ({ kind, body }: Definition): JsonObject =>
  kind === "legacy template" ? body : objectOf(body.template);

export const settingsOf = (template: Definition): JsonObject =>
  flattenSettings(objectOf(contentOf(template).settings), "index.");

export function withSettings(template: Definition, settings: JsonObject): Definition {
  const content = { ...contentOf(template), settings };
  return { ...template, body: template.kind === "legacy template" ? content : { ...template.body, template: content } };
}

/** Part of the product that it comes from, and not its user's. */
export function isBuiltIn({ name, body }: Definition): boolean {
  return name.startsWith(".") || objectOf(objectOf(body.policy ?? body)._meta).managed === true;
}

export async function listDefinitions(cluster: Cluster): Promise<Definition[]> {
  const all: Definition[] = [];
  for (const kind of Object.keys(KINDS) as KindName[]) {
    const { list, read } = KINDS[kind];
    const reply = (await cluster.find(list)) ?? {};
    for (const [name, body] of read(reply))
      all.push({ kind, name, body: without(body, (key) => STAMPS.includes(key)) });
  }
  return all;
}

/** The labels of the definitions that these flat settings name. */
export function namedBySettings(settings: JsonObject): string[] {
  const pipelines = [settings["index.default_pipeline"], settings["index.final_pipeline"]];
  return [
    ...namesIn(pipelines as Json).map((name) => labelOf({ kind: "pipeline", name })),
    ...namesIn(settings["index.lifecycle.name"]).map((name) => labelOf({ kind: "lifecycle policy", name })),
  ];
}

function pipelinesCalled(json: Json | undefined): string[] {
  if (isArray(json)) return json.flatMap(pipelinesCalled);
  if (!isObject(json)) return [];
  return [...namesIn(objectOf(json.pipeline).name), ...Object.values(json).flatMap(pipelinesCalled)];
}

function namedBy(definition: Definition): string[] {
  const { kind, body } = definition;
  if (kind === "pipeline") return pipelinesCalled(body).map((name) => labelOf({ kind, name }));
  const components = namesIn(body.composed_of).map((name) => labelOf({ kind: "component template", name }));
  return isTemplate(definition) ? [...components, ...namedBySettings(settingsOf(definition))] : [];
}

export function covers({ body }: Definition, names: readonly string[]): boolean {
  return namesIn(body.index_patterns).some((pattern) => names.some((name) => matchesWildcard(pattern, name)));
}

/** Those with these labels, and all that they name in turn. */
export function withDependencies(all: readonly Definition[], labels: readonly string[]): Definition[] {
  const byLabel = new Map(all.map((definition) => [labelOf(definition), definition]));
  const wanted = new Set(labels);
  for (const label of wanted) {
    const definition = byLabel.get(label);
    for (const named of definition ? namedBy(definition) : []) wanted.add(named);
  }
  return all.filter((definition) => wanted.has(labelOf(definition)));
}
