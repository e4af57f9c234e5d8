import { illegalArgument } from "../../base/errors.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { integerOption, type Environment, type Tail, type TokenFilter } from "../components.js";

/** Joins neighbouring tokens. A filler stands for each token that an earlier filter removed. */
export function shingleFilter(options: JsonFields, { settings }: Environment): TokenFilter {
  const min = integerOption(options, "min_shingle_size", 2, 2);
  const max = integerOption(options, "max_shingle_size", 2, min);
  const unigrams = options.boolean("output_unigrams") ?? true;
  const unigramsIfNone = options.boolean("output_unigrams_if_no_shingles") ?? false;
  const separator = options.string("token_separator") ?? " ";
  const filler = options.string("filler_token") ?? "_";
  checkSpread(max - min + Number(unigrams), Number(settings["index.max_shingle_diff"] ?? 3));

  function withFillers(tokens: readonly Token[]): Token[] {
    return tokens.flatMap((token, i) => {
      const gap = Math.min(token.position - (tokens[i - 1]?.position ?? -1) - 1, max - 1);
      const blank = { ...token, term: filler, end: token.start, type: "filler" };
      return [...Array.from({ length: gap }, () => blank), token];
    });
  }

  function lastFillers({ positions, end }: Tail): Token[] {
    const blank = { term: filler, position: 0, start: end, end, type: "filler" };
    return Array.from({ length: Math.min(positions, max - 1) }, () => blank);
  }

  return {
    growth: max - min + 2 + Number(unigrams),
    filter(tokens, tail) {
      const slots = withFillers(tokens);
      if (tail) slots.push(...lastFillers(tail));
      const output: Token[] = [];
      let position = 0;
      slots.forEach((first, i) => {
        const before = output.length;
        if (unigrams && first.type !== "filler") output.push({ ...first, position });
        for (let size = min; size <= max && i + size <= slots.length; size++) {
          const members = slots.slice(i, i + size);
          if (members.every((member) => member.type === "filler")) continue;
          const term = members.map((member) => member.term).join(separator);
          const positionLength = unigrams ? size : size - min + 1;
          output.push({
            term,
            position,
            start: first.start,
            end: members[size - 1].end,
            type: "shingle",
            positionLength,
          });
        }
        if (output.length > before) position++;
      });
      return output.length === 0 && unigramsIfNone ? tokens : output;
    },
  };
}

function checkSpread(spread: number, allowed: number): void {
  if (spread <= allowed) return;
  throw illegalArgument(
    "In Shingle TokenFilter the difference between max_shingle_size and min_shingle_size (and +1 if outputting " +
      `unigrams) must be less than or equal to: [${allowed}] but was [${spread}]. This limit can be set by changing ` +
      "the [index.max_shingle_diff] index level setting.",
  );
}
