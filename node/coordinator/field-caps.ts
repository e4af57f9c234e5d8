import { stringifyJson, type Json, type JsonObject } from "../base/json.js";
import { matchesAnyWildcard } from "../base/wildcard.js";
import type { IndexMetadata } from "../cluster/cluster-state.js";
import type { IndicesOptions } from "../cluster/index-resolver.js";
import { listCapabilities, type FieldCapability } from "../mapping/field-capabilities.js";
import type { NodeServices } from "./node-services.js";
import { forEachLimited } from "./search/for-each-limited.js";
import { search } from "./search/search.js";

export interface FieldCapsRequest {
  readonly patterns: readonly string[];
  readonly runtimeMappings?: JsonObject;
  /** Leaves out the fields that it refuses, but not the objects around those that stay. */
  readonly accepts: (field: FieldCapability) => boolean;
  readonly includeParents: boolean;
  readonly includeUnmapped: boolean;
}

type Sighting = Pick<FieldCapability, "searchable" | "aggregatable" | "meta" | "isDimension" | "metricKind"> & {
  readonly index: string;
};

const CONCURRENT_FILTERS = 5;

/** The indices in which some document matches `query`. */
export async function filterIndices(
  node: NodeServices,
  indices: readonly IndexMetadata[],
  query: Json,
  indicesOptions: IndicesOptions,
): Promise<IndexMetadata[]> {
  const source = { api: "count", body: stringifyJson({ query }), overrides: { terminate_after: 1 } } as const;
  const matching = new Set<IndexMetadata>();
  await forEachLimited(indices, CONCURRENT_FILTERS, async (index) => {
    // The filter only saves work, so an index that the caller cannot search by name is kept.
    if (node.caller?.allowsIndex("read", index.name) === false) return void matching.add(index);
    const { summary, failures } = await search(node, {
      source,
      indices: [index.name],
      indicesOptions,
      routing: undefined,
      preference: undefined,
    });
    if (summary.total !== 0 || failures.length > 0) matching.add(index);
  });
  return indices.filter((index) => matching.has(index));
}

/** The response of `_field_caps`: for each field and each type that it has, where it can be searched and aggregated. */
export function fieldCaps(indices: readonly IndexMetadata[], request: FieldCapsRequest): JsonObject {
  const fields = new Map<string, { isMetadata: boolean; byType: Map<string, Sighting[]> }>();
  for (const { name: index, mapping } of indices) {
    for (const field of select(listCapabilities(mapping, request.runtimeMappings), request)) {
      const entry = fields.get(field.path) ?? { isMetadata: field.isMetadata, byType: new Map<string, Sighting[]>() };
      const sightings = entry.byType.get(field.family) ?? [];
      sightings.push({ ...field, index });
      entry.byType.set(field.family, sightings);
      fields.set(field.path, entry);
    }
  }
  const names = indices.map((index) => index.name);
  const rendered = [...fields].map(([path, { isMetadata, byType }]) => {
    if (request.includeUnmapped) addUnmapped(byType, names);
    const types = [...byType].map(
      ([type, sightings]) => [type, render(type, isMetadata, sightings, byType.size > 1)] as const,
    );
    return [path, Object.fromEntries(types)] as const;
  });
  return { indices: names, fields: Object.fromEntries(rendered) };
}

function select(fields: readonly FieldCapability[], request: FieldCapsRequest): FieldCapability[] {
  const selected = new Set(
    fields.filter((field) => matchesAnyWildcard(request.patterns, field.path) && request.accepts(field)),
  );
  // A set's iteration reaches what is added meanwhile, so this climbs to the root.
  for (const { parent } of selected) if (parent) selected.add(parent);
  return [...selected].filter((field) => request.includeParents || !field.isObject);
}

function addUnmapped(byType: Map<string, Sighting[]>, indices: readonly string[]): void {
  const mapped = new Set([...byType.values()].flat().map(({ index }) => index));
  const unmapped = indices.filter((index) => !mapped.has(index));
  if (unmapped.length === 0) return;
  byType.set(
    "unmapped",
    unmapped.map((index) => ({ index, searchable: false, aggregatable: false, meta: undefined })),
  );
}

function render(type: string, isMetadata: boolean, sightings: readonly Sighting[], listIndices: boolean): JsonObject {
  const exceptions = (ability: "searchable" | "aggregatable"): string[] | undefined => {
    const lacking = sightings.filter((sighting) => !sighting[ability]).map(({ index }) => index);
    return lacking.length > 0 && lacking.length < sightings.length ? lacking : undefined;
  };
  const meta = new Map<string, Set<string>>();
  for (const [key, value] of sightings.flatMap((sighting) => Object.entries(sighting.meta ?? {}))) {
    meta.set(key, (meta.get(key) ?? new Set<string>()).add(value as string));
  }
  return {
    type,
    metadata_field: isMetadata,
    searchable: sightings.every((sighting) => sighting.searchable),
    aggregatable: sightings.every((sighting) => sighting.aggregatable),
    time_series_dimension: sightings.every(({ isDimension }) => isDimension) || undefined,
    time_series_metric: sightings.every(({ metricKind }) => metricKind === sightings[0].metricKind)
      ? sightings[0].metricKind
      : undefined,
    indices: listIndices ? sightings.map(({ index }) => index) : undefined,
    non_searchable_indices: exceptions("searchable"),
    non_aggregatable_indices: exceptions("aggregatable"),
    meta: meta.size > 0 ? Object.fromEntries([...meta].map(([key, values]) => [key, [...values].sort()])) : undefined,
  };
}
