import { systemClock } from "../../node/base/clock.js";
import { Deadline } from "../../node/search/deadline.js";
import { parseSearchRequest } from "../../node/search/request/search-request.js";
import { describePlan } from "../../node/search/describe-plan.js";
import { fetchPhase } from "../../node/shards/search/fetch-phase.js";
import { planSearch, queryPhase } from "../../node/shards/search/query-phase.js";
import { reduceSealed, summarize } from "../../node/shards/search/reduce-phase.js";
import { sealResult } from "../../node/shards/search/shard-result.js";
import { buildShard } from "../support/build-shard.js";
import type { Random } from "../support/random.js";
import { asTask } from "../support/search-task.js";
import { DOCUMENTS, FIELDS, MAPPING } from "./samples/index.js";
import { accepts } from "./target.js";

const BUDGET_BYTES = 2 ** 24;
const NOW = Date.parse("2024-07-01T12:00:00Z");

const readers = [
  buildShard({ mapping: MAPPING, segments: [DOCUMENTS.slice(0, 4), DOCUMENTS.slice(4)], deleted: ["3"] }),
  buildShard({ mapping: MAPPING, segments: [DOCUMENTS.slice(2, 5)], shard: 1 }),
  buildShard({ segments: [[{ other: 1 }]], shard: 2 }),
];

/** Takes a body through every phase of a search of three shards, in this process. */
export function searchShards(body: string): boolean {
  const source = { api: "search", body, overrides: undefined } as const;
  const parsed = (bytes: Uint8Array): string => Buffer.from(bytes).toString();
  return accepts(() =>
    asTask(() => {
      const request = parseSearchRequest(source);
      const sealed = readers.map((reader, position) => {
        const context = { reader, now: NOW, deadline: new Deadline(systemClock, Infinity) };
        const task = { readerId: 0, search: { source, now: NOW }, position, startedAt: 0, flag: 0 };
        const work = { task, request, context, fetchContext: context };
        describePlan(planSearch(work));
        const result = queryPhase(work, false);
        const { json, ends } = fetchPhase(work, result.hits);
        JSON.parse(`[0${parsed(json.subarray(0, ends.at(-1)))}]`);
        return sealResult(result);
      });
      const { aggregations } = summarize(request, reduceSealed(request, sealed), undefined);
      if (aggregations) JSON.parse(parsed(aggregations));
    }, BUDGET_BYTES),
  );
}

const FIELD_NAME = /"(title|body|tag|count|price|at|nanos|address)"/g;

/** Aims some of a body's clauses at fields of other types. */
export function swapFields(random: Random, body: string): string {
  return body.replace(FIELD_NAME, (name) => (random.chance(0.25) ? `"${random.pick(FIELDS)}"` : name));
}
