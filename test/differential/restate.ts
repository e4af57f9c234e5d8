/** Ways to ask OpenSearch the same question in other words. */
import type { Corpus } from "./corpus.js";
import { isContainer, type Json } from "./json.js";

export interface Restated {
  readonly request: Json;
  /** Gives the answer to `request` the form of an answer to the original. It changes its argument. */
  readonly restore: (response: Json) => void;
}

export interface Circumstances {
  readonly corpus: Corpus;
  /** The answers to the original. */
  readonly responses: readonly [ours: Json, theirs: Json];
}

/** Where it does not apply, it gives an equal request. */
export type Restatement = (request: Json, circumstances: Circumstances) => Restated;

/** `rewrite` is given every object that has this key, innermost first, and may give another in its place. */
export function inClauses(
  kinds: string[],
  rewrite: (options: Json, corpus: Corpus, kind: string) => Json,
): Restatement {
  return (request, { corpus }) => {
    function visit(json: Json): Json {
      if (!isContainer(json)) return json;
      if (Array.isArray(json)) return json.map(visit);
      const copy = Object.fromEntries(Object.entries(json).map(([key, value]) => [key, visit(value)]));
      const kind = kinds.find((each) => isContainer(copy[each]));
      const replacement = kind && rewrite(copy[kind], corpus, kind);
      return replacement ? { ...copy, [kind]: undefined, ...replacement } : copy;
    }
    return { request: visit(request), restore() {} };
  };
}

interface Place extends Circumstances {
  readonly name: string;
  /** The sub-aggregations. */
  readonly aggs: Json;
}

type Substitute = { readonly aggregation: Json; readonly restore: (result: Json) => Json } | undefined;

export function inAggregations(kind: string, rewrite: (options: Json, place: Place) => Substitute): Restatement {
  function visit(holder: Json, circumstances: Circumstances): Restated {
    if (!holder.aggs) return { request: holder, restore() {} };
    const aggs: Json = {};
    const restorers = Object.entries<Json>(holder.aggs).map(([name, original]) => {
      const { request, restore } = visit(original, circumstances);
      const substitute = request[kind] && rewrite(request[kind], { ...circumstances, name, aggs: request.aggs });
      aggs[name] = substitute?.aggregation ?? request;
      return (results: Json): void => {
        if (!results?.[name]) return;
        if (substitute) results[name] = substitute.restore(results[name]);
        for (const bucket of Object.values(results[name].buckets ?? [results[name]])) restore(bucket);
      };
    });
    return { request: { ...holder, aggs }, restore: (results) => restorers.forEach((each) => each(results)) };
  }
  return (original, circumstances) => {
    const { request, restore } = visit(original, circumstances);
    return { request, restore: (response) => restore(response.aggregations) };
  };
}

export function inTurn(restatements: readonly Restatement[]): Restatement {
  return (original, circumstances) =>
    restatements.reduce<Restated>(
      (before, restate) => {
        const { request, restore } = restate(before.request, circumstances);
        return { request, restore: (response) => [restore, before.restore].forEach((each) => each(response)) };
      },
      { request: original, restore() {} },
    );
}
