import { FieldTerms } from "../execution/statistics.js";
import { currentBudget, weigh } from "../query-budget.js";
import { indexedText } from "../query/terms/string-field.js";
import { termBytes } from "../query/terms/term-bytes.js";
import { tokensOf } from "../query/text/analyzed-text.js";
import { corrections, parseSpelling, suggestedField, textAnalyzer } from "./spell-checker.js";
import { mergeEqual, type SuggesterKind } from "./suggester.js";

/** Corrects each word of the text by itself. */
export const termSuggester: SuggesterKind = (fields, asked) => {
  const spelling = parseSpelling(fields);
  return {
    onShard({ context }) {
      const field = suggestedField(context, asked.field);
      const analyzer = textAnalyzer(context, field, asked.analyzer);
      const terms = new FieldTerms(context, field.path);
      return tokensOf(analyzer, asked.text).map(({ term, start, end }) => {
        const word = analyzer ? term : indexedText(field, term);
        const { docFrequency } = terms.find(termBytes(word));
        const options = corrections(context, field.path, { word, docFrequency }, asked.shardSize, spelling);
        currentBudget().hold(weigh(options));
        return { text: word, offset: start, length: end - start, options };
      });
    },
    merge: (options) => mergeEqual(options).sort(spelling.compare),
  };
};
