import { stringifyJson, type JsonObject } from "../../base/json.js";
import type { NodeServices } from "../node-services.js";
import type { SearchOutcome } from "./search-phases.js";
import { search, type Search } from "./search.js";

interface OwnSearchOptions extends Pick<Search, "allowPartial"> {
  /** Otherwise an index that is missing or closed is an error. */
  readonly ignoreUnavailable: boolean;
  readonly preference?: string;
}

/** A search that the node makes for itself, of the one index or data stream that `name` spells out. */
export function ownSearch(
  node: NodeServices,
  name: string,
  body: JsonObject,
  { ignoreUnavailable, allowPartial, preference }: OwnSearchOptions,
): Promise<SearchOutcome> {
  return search(node, {
    source: { api: "search", body: stringifyJson(body), overrides: undefined },
    indices: [name],
    indicesOptions: {
      ignoreUnavailable,
      allowNoIndices: ignoreUnavailable,
      expand: { open: true, closed: false, hidden: true },
      forbidClosed: true,
      now: node.clock.now(),
    },
    routing: undefined,
    preference,
    allowPartial,
  });
}
