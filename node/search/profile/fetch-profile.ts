import type { JsonObject } from "../../base/json.js";
import { Stopwatch } from "./stopwatch.js";

/** Elasticsearch's names for the steps that make the members of a hit. */
const TYPES = new Map([
  ["_source", "FetchSourcePhase"],
  ["fields", "FetchFieldsPhase"],
  ["highlight", "HighlightPhase"],
  ["matched_queries", "MatchedQueriesPhase"],
  ["_explanation", "ExplainPhase"],
  ["inner_hits", "InnerHitsPhase"],
]);

/** What `profile: true` measures of the fetch phase on one shard. */
export class FetchProfile {
  readonly #start = process.hrtime.bigint();
  readonly #loading = new Stopwatch(["load_stored_fields"]);
  readonly #members = new Map<string, Stopwatch>();

  load<Result>(job: () => Result): Result {
    return this.#loading.time("load_stored_fields", job);
  }

  member<Result>(key: string, job: () => Result): Result {
    if (!this.#members.has(key)) this.#members.set(key, new Stopwatch(["process"]));
    return this.#members.get(key)!.time("process", job);
  }

  report(): JsonObject {
    const children = Array.from(this.#members, ([key, watch]) => watch.report(TYPES.get(key) ?? key, ""));
    return {
      ...this.#loading.report("fetch", "", children),
      time_in_nanos: Number(process.hrtime.bigint() - this.#start),
    };
  }
}
