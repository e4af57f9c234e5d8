/** The words that may stand at each place of a phrase. */
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { countOption } from "../query/parse-options.js";
import { tokensOf } from "../query/text/analyzed-text.js";
import type { ShardContext } from "../shard-context.js";
import { Vocabulary, type Word } from "./language-model.js";
import { corrections, namedAnalyzer, parseSpelling, suggestedField, type Spelling } from "./spell-checker.js";

export interface Candidate extends Word {
  /** 1 for the word that was typed. */
  readonly likeness: number;
}

export interface Generator {
  readonly field: string;
  readonly size: number;
  readonly spelling: Spelling;
  readonly preFilter: string | undefined;
  readonly postFilter: string | undefined;
}

export function parseGenerator(json: Json): Generator {
  const fields = new JsonFields(json, "direct_generator");
  const generator = {
    field: fields.string("field") ?? fields.missing("field"),
    size: countOption(fields, "size", 5, 1),
    spelling: parseSpelling(fields),
    preFilter: fields.string("pre_filter"),
    postFilter: fields.string("post_filter"),
  };
  fields.finish();
  return generator;
}

/** `likelihood` is the likeness of whatever the post filter makes of a correction. */
export function candidateFinder(
  context: ShardContext,
  { field: name, size, spelling, preFilter, postFilter }: Generator,
  likelihood: number,
): (typed: Word) => Candidate[] {
  const field = suggestedField(context, name);
  const vocabulary = new Vocabulary(context, field);
  const [before, after] = [preFilter, postFilter].map((each) =>
    each === undefined ? undefined : namedAnalyzer(context, each),
  );
  return (typed) => {
    const word = tokensOf(before, typed.word).at(-1)?.term ?? "";
    const rules =
      spelling.mode === "always" || typed.docFrequency === 0
        ? spelling
        : { ...spelling, minDocFrequency: Math.max(spelling.minDocFrequency, clearlyMoreThan(typed.docFrequency)) };
    return corrections(context, field.path, vocabulary.find(word), size, rules).flatMap(({ text, score }) =>
      tokensOf(after, text).map(({ term }) => ({
        ...vocabulary.find(text),
        word: term,
        likeness: term === text ? score : likelihood,
      })),
    );
  };
}

/** A word that the index has gives way only to one that is far more common. */
function clearlyMoreThan(docFrequency: number): number {
  return Math.round(docFrequency * Math.log10(docFrequency) * (2 / Math.log10(5)) + 1);
}
