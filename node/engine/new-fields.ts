import { illegalArgument } from "../base/errors.js";
import { isObject, own, type JsonObject } from "../base/json.js";
import { compileMapping } from "../mapping/compile-mapping.js";
import { isObjectType, membersOf, typeOf } from "../mapping/definition/definitions.js";
import type { Mapping } from "../mapping/mapping.js";
import { mergeMapping } from "../mapping/merge-mapping.js";
import { ParsedDocument } from "../mapping/parsed-document.js";
import type { IndexSchema } from "./compiled-index.js";
import type { WriteRequest } from "./operation.js";

/** A larger document is read only in its own turn, when the ledger is asked for the room. */
const MAX_AHEAD_BYTES = 65_536;

/**
 * Widens the addition that one request needs by those of the requests after it, so that the master is asked once.
 * Each is read with the fields of those before it in place, so the result is what asking one by one would give.
 * Throws if the first addition cannot be made.
 */
export function collectNewFields(
  { mapping: original, settings }: IndexSchema,
  first: JsonObject,
  requests: readonly WriteRequest[],
  from: number,
): JsonObject {
  let trial = mergeMapping(original, first, settings);
  if (trial === original) throw illegalArgument("the document has fields that cannot be added to the mapping");
  let combined = first;
  let mapping: Mapping | undefined;
  const parsed = new ParsedDocument();
  // What an update writes depends on the requests before it, so nothing from there on can be known yet.
  for (let i = from; i < requests.length && requests[i].kind !== "update"; i++) {
    const { kind, id, routing, body, dynamicTemplates } = requests[i];
    if (kind === "delete") continue;
    if (body.length > MAX_AHEAD_BYTES) break;
    try {
      mapping ??= compileMapping(trial, settings);
      const addition = mapping.parseDocument({ id, routing, source: body, dynamicTemplates }, parsed);
      if (!addition) continue;
      if (clashes(combined, addition)) break;
      trial = mergeMapping(trial, addition, settings);
      combined = union(combined, addition);
      mapping = undefined;
    } catch {
      // The request fails again, with this error, when its turn comes.
    }
  }
  return combined;
}

/** Whether one makes a field of what the other makes an object, as labels can. One addition cannot say both. */
function clashes(first: JsonObject, second: JsonObject): boolean {
  if (isObjectType(typeOf(first)) !== isObjectType(typeOf(second))) return true;
  const earlier = new Map(membersOf(first, "properties"));
  return membersOf(second, "properties").some(
    ([name, member]) => earlier.has(name) && clashes(earlier.get(name)!, member),
  );
}

function union(first: JsonObject, second: JsonObject): JsonObject {
  const joined = Object.entries(second).map(([key, value]) => {
    const earlier = own(first, key);
    return [key, isObject(earlier) && isObject(value) ? union(earlier, value) : value] as const;
  });
  return Object.fromEntries([...Object.entries(first), ...joined]);
}
