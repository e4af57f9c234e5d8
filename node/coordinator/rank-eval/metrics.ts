import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";

/** `found` has the rating of each of the first `k` hits, if it has one, and `rated` all the request's ratings. */
type Measure = (
  found: readonly (number | undefined)[],
  rated: readonly number[],
) => { score: number; details: JsonObject };

export interface Metric {
  readonly name: string;
  readonly k: number;
  readonly measure: Measure;
}

const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);
const countUnrated = (found: readonly (number | undefined)[]): number =>
  found.filter((rating) => rating === undefined).length;

function relevanceTest(fields: JsonFields): (rating: number | undefined) => boolean {
  const threshold = fields.integer("relevant_rating_threshold") ?? 1;
  if (threshold < 0) throw illegalArgument("Relevant rating threshold must be a positive integer.");
  return (rating) => rating !== undefined && rating >= threshold;
}

function cumulativeGain(ratings: readonly (number | undefined)[]): number {
  return ratings.reduce<number>((sum, rating = 0, rank) => sum + (2 ** rating - 1) / Math.log2(rank + 2), 0);
}

const MEASURES = new Map<string, (fields: JsonFields, k: number) => Measure>(
  Object.entries({
    precision(fields: JsonFields): Measure {
      const isRelevant = relevanceTest(fields);
      const ignoresUnrated = fields.boolean("ignore_unlabeled") ?? false;
      return (found) => {
        const relevant = found.filter(isRelevant).length;
        const retrieved = found.length - (ignoresUnrated ? countUnrated(found) : 0);
        return {
          score: ratio(relevant, retrieved),
          details: { relevant_docs_retrieved: relevant, docs_retrieved: retrieved },
        };
      };
    },

    recall(fields: JsonFields): Measure {
      const isRelevant = relevanceTest(fields);
      return (found, rated) => {
        const [retrieved, relevant] = [found, rated].map((ratings) => ratings.filter(isRelevant).length);
        return {
          score: ratio(retrieved, relevant),
          details: { relevant_docs_retrieved: retrieved, relevant_docs: relevant },
        };
      };
    },

    mean_reciprocal_rank(fields: JsonFields): Measure {
      const isRelevant = relevanceTest(fields);
      return (found) => {
        const rank = found.findIndex(isRelevant) + 1;
        return { score: ratio(1, rank), details: { first_relevant: rank || -1 } };
      };
    },

    dcg(fields: JsonFields, k: number): Measure {
      const normalizes = fields.boolean("normalize") ?? false;
      const unknown = fields.integer("unknown_doc_rating");
      return (found, rated) => {
        const dcg = cumulativeGain(found.map((rating) => rating ?? unknown));
        const ideal = normalizes ? cumulativeGain(rated.toSorted((a, b) => b - a).slice(0, k)) : 0;
        const normalized = ideal > 0 ? { ideal_dcg: ideal, normalized_dcg: dcg / ideal } : {};
        return {
          score: normalizes ? ratio(dcg, ideal) : dcg,
          details: { dcg, ...normalized, unrated_docs: countUnrated(found) },
        };
      };
    },

    expected_reciprocal_rank(fields: JsonFields): Measure {
      const best = fields.integer("maximum_relevance") ?? fields.missing("maximum_relevance");
      const unknown = fields.integer("unknown_doc_rating") ?? 0;
      return (found) => {
        let [score, stillLooking] = [0, 1];
        found.forEach((rating = unknown, rank) => {
          const satisfied = (2 ** rating - 1) / 2 ** best;
          score += (stillLooking * satisfied) / (rank + 1);
          stillLooking *= 1 - satisfied;
        });
        return { score, details: { unrated_docs: countUnrated(found) } };
      };
    },
  }),
);

export function parseMetric(json: JsonObject): Metric {
  const [name, another] = Object.keys(json);
  const build = MEASURES.get(name);
  if (!build || another !== undefined)
    throw parsingError(`[metric] must be one of [${[...MEASURES.keys()].join(", ")}]`);
  const fields = new JsonFields(json[name], name);
  const k = fields.integer("k") ?? 10;
  if (k <= 0) throw illegalArgument("Window size k must be positive.");
  const measure = build(fields, k);
  fields.finish();
  return { name, k, measure };
}
