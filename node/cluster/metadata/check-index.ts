import { illegalArgument } from "../../base/errors.js";
import { readIndexSort } from "../../engine/index-sort.js";
import { compileMapping } from "../../mapping/compile-mapping.js";
import { requiredCopies } from "../active-shards.js";
import type { IndexMetadata } from "../cluster-state.js";
import { requiresRouting } from "../routing.js";
import { checkTimeSeries } from "./time-series.js";

/** The rules that tie settings to each other and to the mapping. A shard can open with any index that passes. */
export function checkIndex(index: IndexMetadata): void {
  checkRouting(index);
  checkTimeSeries(index);
  requiredCopies(index, undefined);
  const mapping = compileMapping(index.mapping, index.settings);
  for (const { field: name } of readIndexSort(index.settings)) {
    const field = mapping.field(name);
    if (!field) throw illegalArgument(`unknown index sort field:[${name}]`);
    if (field.storage === "text" || field.family === "opaque" || !field.aggregatable) {
      throw illegalArgument(`docvalues not found for index sort field:[${name}]`);
    }
    if (field.path !== name) throw illegalArgument(`Cannot use alias [${name}] as an index sort field`);
    if (field.nestedPath !== undefined) {
      throw illegalArgument(`cannot apply index sort to field [${name}] under nested object [${field.nestedPath}]`);
    }
  }
}

function checkRouting(index: IndexMetadata): void {
  const { name, numberOfShards, routingShards, settings } = index;
  if (routingShards % numberOfShards !== 0) {
    throw illegalArgument(
      `index.number_of_routing_shards [${routingShards}] must be a multiple of index.number_of_shards [${numberOfShards}]`,
    );
  }
  const partitions = Number(settings["index.routing_partition_size"] ?? 1);
  if (partitions === 1) return;
  if (partitions >= routingShards) {
    throw illegalArgument(
      `routing partition size [${partitions}] should be a positive number less than the number of routing shards ` +
        `[${routingShards}] for [${name}]`,
    );
  }
  if (!requiresRouting(index)) {
    throw illegalArgument(`mapping type [_doc] must have routing required for partitioned index [${name}]`);
  }
}
