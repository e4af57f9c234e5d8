import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import type { TokenFilter } from "../components.js";
import { checkGrowth } from "../growth.js";
import { synonymRules, type Phrase, type SynonymNode } from "./synonym-rules.js";

const TYPE = "SYNONYM";

interface Match {
  /** The tokens that it takes. */
  readonly length: number;
  readonly outputs: readonly Phrase[];
  readonly keepsOriginal: boolean;
}

export function synonymFilter(options: JsonFields): TokenFilter {
  return chainedFilter(options, stacked);
}

export function synonymGraphFilter(options: JsonFields): TokenFilter {
  return chainedFilter(options, branched);
}

function chainedFilter(options: JsonFields, apply: (root: SynonymNode, tokens: Token[]) => Token[]): TokenFilter {
  const compile = synonymRules(options);
  return {
    filter() {
      throw options.fail(`Token filter [${options.owner}] cannot be used inside another filter`);
    },
    isForSearchOnly: options.boolean("updateable"),
    after(analyze) {
      const root = compile(analyze);
      return { growth: 4, filter: (tokens) => apply(root, tokens) };
    },
  };
}

function longestMatch(root: SynonymNode, tokens: readonly Token[], from: number): Match | undefined {
  let [rules, length] = [root.rules, 0];
  for (let at = from, node = root.next?.get(tokens[at].term); node; node = node.next?.get(tokens[++at]?.term)) {
    if (node.rules) [rules, length] = [node.rules, at - from + 1];
  }
  if (!rules) return undefined;
  const keepsOriginal = rules.some((rule) => rule.keepsOriginal);
  const outputs = new Map(rules.flatMap((rule) => rule.outputs).map((phrase) => [phrase.join("\0"), phrase]));
  if (keepsOriginal)
    outputs.delete(
      tokens
        .slice(from, from + length)
        .map(({ term }) => term)
        .join("\0"),
    );
  return { length, outputs: [...outputs.values()], keepsOriginal };
}

function incrementAt(tokens: readonly Token[], i: number): number {
  return tokens[i].position - (i === 0 ? -1 : tokens[i - 1].position);
}

/** The words of a synonym lie over the tokens that follow, so that a phrase may match a mixture of the two. */
function stacked(root: SynonymNode, tokens: Token[]): Token[] {
  const slots: { isDropped?: boolean; added: { term: string; positionLength: number; end?: number }[] }[] = tokens.map(
    () => ({ added: [] }),
  );
  for (let i = 0, count = 0; i < tokens.length;) {
    const match = longestMatch(root, tokens, i);
    for (const phrase of match?.outputs ?? []) {
      checkGrowth((count += phrase.length), tokens);
      phrase.forEach((term, at) => {
        const word = {
          term,
          positionLength: phrase.length === 1 && match!.keepsOriginal ? match!.length : 1,
          end: phrase.length === 1 ? tokens[i + match!.length - 1].end : undefined,
        };
        (slots[i + at] ??= { added: [] }).added.push(word);
      });
    }
    for (const end = i + (match?.length ?? 1); i < end; i++) slots[i].isDropped = match && !match.keepsOriginal;
  }
  let position = -1;
  return slots.flatMap(({ isDropped, added }, i) => {
    const token = tokens.at(i);
    if (isDropped && added.length === 0) return [];
    position += token ? incrementAt(tokens, i) : 1;
    const { start, end } = token ?? tokens[tokens.length - 1];
    const synonyms = added.map((word) => ({ ...word, position, start, end: word.end ?? end, type: TYPE }));
    return token && !isDropped ? [{ ...token, position }, ...synonyms] : synonyms;
  });
}

/** Each synonym is a path of its own, with its own inner positions, and all end at the same one. */
function branched(root: SynonymNode, tokens: Token[]): Token[] {
  const output: Token[] = [];
  for (let i = 0, position = -1; i < tokens.length;) {
    position += incrementAt(tokens, i);
    const match = longestMatch(root, tokens, i);
    if (!match) {
      output.push({ ...tokens[i++], position });
      continue;
    }
    const original = tokens.slice(i, (i += match.length));
    const span = { position, start: original[0].start, end: original[match.length - 1].end, type: TYPE };
    const paths: Token[][] = match.outputs.map((phrase) => phrase.map((term) => ({ ...span, term })));
    if (match.keepsOriginal) paths.push(original);
    const exit = position + 1 + paths.reduce((inner, path) => inner + path.length - 1, 0);
    let free = position + 1;
    const placed = paths.flatMap((path) => {
      const nodes = [position, ...path.slice(1).map(() => free++), exit];
      return path.map((token, at) => ({ ...token, position: nodes[at], positionLength: nodes[at + 1] - nodes[at] }));
    });
    for (const token of placed.sort((a, b) => a.position - b.position)) output.push(token);
    checkGrowth(output.length, tokens);
    position = exit - 1;
  }
  return output;
}

/** Lays the paths of a graph over each other, as an index can hold them. */
export const flattenGraphFilter: TokenFilter = {
  filter(tokens) {
    const depths = new Map<number, number>();
    let [lastNode, lastDepth] = [0, 0];
    for (const { position, positionLength = 1 } of tokens) {
      // Nothing leads to the token after a removed one.
      const depth = depths.get(position) ?? lastDepth + Math.max(0, position - lastNode);
      depths.set(position, depth);
      lastNode = position + positionLength;
      lastDepth = Math.max(depths.get(lastNode) ?? 0, depth + 1);
      depths.set(lastNode, lastDepth);
    }
    return tokens
      .map((token) => {
        const position = depths.get(token.position)!;
        return {
          ...token,
          position,
          positionLength: depths.get(token.position + (token.positionLength ?? 1))! - position,
        };
      })
      .sort((a, b) => a.position - b.position);
  },
};
