import { illegalArgument, parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isObject, parseJson, stringifyJson, type Json, type JsonObject } from "../../../base/json.js";
import type { Plan } from "../../plan.js";
import { currentBudget } from "../../query-budget.js";
import { chooseTerms, type CountedTerm } from "../../similar/choose-terms.js";
import { documentTokens, liveDocuments } from "../../similar/document-terms.js";
import type { LikedDocument, Liked } from "../../similar/liked.js";
import { anyOf, bool, boosted, NONE } from "../combine-plans.js";
import { defaultFields, fieldsMatching, includesAllFields } from "../field-patterns.js";
import { parseMinimumShouldMatch, requiredClauses } from "../minimum-should-match.js";
import { checkText, countOption, finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { MoreLikeThisQuery } from "../query.js";
import { docFrequencyOf } from "../terms/expansions.js";
import { isStringField, type StringField } from "../terms/string-field.js";
import { termBytes } from "../terms/term-bytes.js";
import { tokensOf } from "../text/analyzed-text.js";

interface FieldTerm extends CountedTerm {
  readonly field: string;
}

const PARSED_PER_CHARACTER = 6;

export const moreLikeThisKind: QueryKind<MoreLikeThisQuery> = {
  parsers: {
    more_like_this(body) {
      const options = new JsonFields(body, "more_like_this");
      const like = options.list("like")?.map(parseLiked) ?? [];
      if (like.length === 0) throw parsingError("more_like_this requires 'like' to be specified");
      const fields = options.strings("fields");
      if (fields?.length === 0) throw parsingError("more_like_this requires 'fields' to be non-empty");
      return finishQuery(options, {
        kind: "more_like_this",
        fields,
        like,
        unlike: options.list("unlike")?.map(parseLiked) ?? [],
        choice: {
          maxTerms: countOption(options, "max_query_terms", 25, 1),
          minTermFrequency: countOption(options, "min_term_freq", 2),
          maxTermFrequency: Infinity,
          minDocFrequency: countOption(options, "min_doc_freq", 5),
          maxDocFrequency: countOption(options, "max_doc_freq", Infinity),
          minWordLength: countOption(options, "min_word_length", 0),
          maxWordLength: countOption(options, "max_word_length", 0),
        },
        stopWords: options.strings("stop_words") ?? [],
        analyzer: options.string("analyzer"),
        minimumShouldMatch: parseMinimumShouldMatch(options) ?? "30%",
        boostTerms: options.number("boost_terms") ?? 0,
        include: options.boolean("include") ?? false,
        failsOnUnsupported: options.boolean("fail_on_unsupported_field") ?? true,
      });
    },
  },

  plan(query, planner) {
    const fields = resolveFields(query, planner);
    if (fields.length === 0) return NONE;
    const unwanted = new Set(query.unlike.flatMap((liked) => termsOf(liked, fields, query, planner)).map(keyOf));
    const stopWords = new Set(query.stopWords);
    const documents = query.like.filter((liked) => typeof liked !== "string");
    // Texts and documents each get terms of their own.
    const similar = [query.like.filter((liked) => typeof liked === "string"), documents].map((group) => {
      const counts = new Map<string, FieldTerm>();
      for (const each of group.flatMap((liked) => termsOf(liked, fields, query, planner))) {
        const key = keyOf(each);
        if (unwanted.has(key) || stopWords.has(each.term)) continue;
        counts.set(key, { ...each, frequency: 1 + (counts.get(key)?.frequency ?? 0) });
      }
      return planTerms(counts.values(), query, planner);
    });
    const ids = query.include ? [] : documents.flatMap(({ id }) => id ?? []);
    return bool({ must: [anyOf(similar)], mustNot: ids.length > 0 ? [{ kind: "ids", ids }] : [] });
  },
};

function parseLiked(json: Json): Liked {
  if (!isObject(json)) {
    if (typeof json === "object")
      throw illegalArgument("Content of 'like' parameter should either be a string or an object");
    return checkText(String(json));
  }
  const item = new JsonFields(json, "like");
  const [id, doc] = [item.string("_id"), item.object("doc")];
  if (id !== undefined && doc)
    throw parsingError("failed to parse More Like This item. either [id] or [doc] can be specified, but not both!");
  if (id === undefined && !doc)
    throw parsingError("failed to parse More Like This item. neither [id] nor [doc] is specified!");
  const analyzers = new JsonFields(item.object("per_field_analyzer") ?? {}, "per_field_analyzer");
  const liked: LikedDocument = {
    index: item.string("_index"),
    id,
    routing: item.string("routing"),
    fields: item.strings("fields"),
    analyzers: new Map(
      Object.keys(analyzers.source).map((name) => [name, analyzers.string(name) ?? analyzers.missing(name)]),
    ),
    source: doc && stringifyJson(doc),
  };
  item.string("_type");
  item.finish();
  return liked;
}

function resolveFields(query: MoreLikeThisQuery, planner: Planner): StringField[] {
  const defaults = defaultFields(planner);
  if (
    !query.fields &&
    includesAllFields(defaults) &&
    [...query.like, ...query.unlike].some((each) => typeof each === "string")
  ) {
    throw illegalArgument(
      "[more_like_this] query cannot infer the field to analyze the free text, you should update the " +
        "[index.query.default_field] index setting to a field that exists in the mapping or set the [fields] option in the query.",
    );
  }
  const found = (query.fields ?? defaults.map(({ pattern }) => pattern)).flatMap((name) => {
    const fields = fieldsMatching(planner.mapping, name);
    if (query.fields && query.failsOnUnsupported && !name.includes("*") && !fields.every(isStringField)) {
      throw illegalArgument(`more_like_this only supports text/keyword fields: [${name}]`);
    }
    return fields.filter(isStringField);
  });
  return [...new Set(found)];
}

function keyOf({ field, term }: Omit<FieldTerm, "frequency">): string {
  return `${field}\0${term}`;
}

/** With repeats. A word of a text belongs to the field in which it is most common. */
function termsOf(
  liked: Liked,
  fields: readonly StringField[],
  query: MoreLikeThisQuery,
  planner: Planner,
): Omit<FieldTerm, "frequency">[] {
  if (typeof liked === "string") {
    const [first] = fields;
    const own = first.storage === "text" ? first.searchAnalyzer : undefined;
    const homes = new Map<string, string>();
    return tokensOf(query.analyzer === undefined ? own : planner.analyzer(query.analyzer), liked).map(({ term }) => {
      if (fields.length > 1 && !homes.has(term)) {
        planner.context.deadline.check();
        const counts = fields.map(({ path }) => docFrequencyOf(planner, path, termBytes(term)));
        homes.set(term, fields[counts.indexOf(Math.max(...counts))].path);
      }
      return { field: homes.get(term) ?? first.path, term };
    });
  }
  if (liked.source === undefined) throw illegalArgument("[more_like_this] a stored document cannot be used here");
  currentBudget().expect(PARSED_PER_CHARACTER * liked.source.length);
  const source = parseJson(liked.source) as JsonObject;
  const wanted = liked.fields?.flatMap((name) => fieldsMatching(planner.mapping, name).filter(isStringField)) ?? fields;
  return wanted.flatMap((field) => {
    const name = liked.analyzers.get(field.path);
    const tokens = documentTokens(source, field, name === undefined ? undefined : planner.analyzer(name));
    return tokens.map(({ term }) => ({ field: field.path, term }));
  });
}

function planTerms(terms: Iterable<FieldTerm>, query: MoreLikeThisQuery, planner: Planner): Plan {
  const chosen = chooseTerms(terms, query.choice, liveDocuments(planner.context), ({ field, term }) => {
    planner.context.deadline.check();
    return docFrequencyOf(planner, field, termBytes(term));
  });
  if (chosen.length === 0) return NONE;
  planner.addClauses(chosen.length);
  const least = chosen[chosen.length - 1].score;
  const should = chosen.map(({ field, term, score }) =>
    boosted(
      { kind: "term", field, term: termBytes(term) },
      query.boostTerms > 0 ? (query.boostTerms * score) / least : 1,
    ),
  );
  return bool({ should, minimumShouldMatch: requiredClauses(query.minimumShouldMatch, should.length) });
}
