import { withScratch } from "../../kernels/heap.js";
import { needsEveryShard } from "../../search/aggregations/parse-aggregations.js";
import type { Deadline } from "../../search/deadline.js";
import { mayMatch } from "../../search/execution/may-match.js";
import { parseSearchRequest } from "../../search/request/search-request.js";
import { withRuntimeFields } from "../../search/scripts/runtime-reader.js";
import type { WorkerReaders } from "../worker-readers.js";
import { planWithin, readerFor } from "./query-phase.js";
import type { Prospect } from "./search-actions.js";
import type { ProspectsTask } from "./search-tasks.js";

/** Whether each shard can add anything to a search's answer. */
export function findProspects(
  { search: { source, now }, shards }: ProspectsTask,
  readers: Pick<WorkerReaders, "get">,
  deadline: Deadline,
): Prospect[] {
  const { query, aggregations, suggestions, runtimeMappings } = parseSearchRequest(source);
  if (needsEveryShard(aggregations) || suggestions.length > 0) return shards.map(() => "possible");
  return shards.map(({ readerId, aliasFilter }) => {
    deadline.check();
    if (readerId === undefined) return "unknown";
    try {
      return withScratch(() => {
        const reader = readerFor({ query, aggregations, suggestions }, aliasFilter, {
          reader: withRuntimeFields(readers.get(readerId), runtimeMappings),
          now,
          deadline,
        });
        const plan = planWithin(query, aliasFilter, { reader, now, deadline });
        if (plan.kind === "none") return "never";
        return reader.segments.some(({ segment }) => mayMatch(plan, segment)) ? "possible" : "out_of_range";
      });
    } catch {
      // The query phase will meet the same fault, and report it.
      return "unknown";
    }
  });
}
