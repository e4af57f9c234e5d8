import { isDeepStrictEqual } from "node:util";
import type { JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";
import { compileNormalForm } from "./compile-mapping.js";
import type { MergeMode } from "./definition/merge-object.js";
import { mergeRoot } from "./definition/merge-root.js";

/**
 * Adds to a mapping, or throws a 400 if the result is not valid under these index settings. `current` and the result
 * are in the form that `GET _mapping` shows. If nothing changes, the result is `current` itself.
 */
export function mergeMapping(
  current: JsonObject,
  addition: JsonObject,
  settings: Settings,
  mode: MergeMode = "update",
): JsonObject {
  const merged = mergeRoot(current, addition, mode);
  if (isDeepStrictEqual(merged, current)) return current;
  compileNormalForm(merged, settings, "new");
  return merged;
}
