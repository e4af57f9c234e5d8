import { illegalArgument, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { stringifyJson, type Json } from "../../../base/json.js";
import { settingList } from "../../../cluster/settings/setting-types.js";
import type { SnapshotConfig } from "../../../lifecycle/snapshots/actions.js";
import { parseExpandWildcards } from "../../indices-options.js";

const MAX_METADATA_BYTES = 1024;

/** An array, or one text with commas. */
export function readNames(fields: JsonFields, key: string): string[] | undefined {
  const names = fields.strings(key);
  return names && settingList(names);
}

export function refuseFeatureStates(fields: JsonFields): void {
  const named = readNames(fields, "feature_states")?.find((name) => name.toLowerCase() !== "none");
  if (named !== undefined) throw illegalArgument(`[feature_states] names [${named}], but there are no feature states`);
}

export function parseSnapshotConfig(json: Json | undefined): SnapshotConfig {
  const fields = new JsonFields(json ?? {}, "create_snapshot", illegalArgument);
  const config = {
    indices: readNames(fields, "indices") ?? [],
    ignoreUnavailable: fields.boolean("ignore_unavailable") ?? false,
    allowNoIndices: fields.boolean("allow_no_indices") ?? true,
    expand: parseExpandWildcards(readNames(fields, "expand_wildcards") ?? ["all"]),
    includeGlobalState: fields.boolean("include_global_state") ?? true,
    partial: fields.boolean("partial") ?? false,
    metadata: fields.object("metadata"),
  };
  refuseFeatureStates(fields);
  fields.finish();
  const bytes = Buffer.byteLength(stringifyJson(config.metadata ?? {}));
  if (bytes > MAX_METADATA_BYTES) {
    throw validationError(`metadata must be smaller than ${MAX_METADATA_BYTES} bytes, but was [${bytes}]`);
  }
  return config;
}
