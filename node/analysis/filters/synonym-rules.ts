import { checkpoint } from "../../base/checkpoint.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { linesOption } from "../word-files.js";

export type Phrase = readonly string[];

/** The phrases of one rule share its list, so that a rule takes room in proportion to its length. */
interface Rule {
  readonly outputs: readonly Phrase[];
  /** Whether the outputs include the input, which then stays as it was. */
  readonly keepsOriginal: boolean;
}

/** A trie of words. */
export interface SynonymNode {
  next?: Map<string, SynonymNode>;
  rules?: Rule[];
}

/** A rule as it is written. Without `to`, its phrases mean the same. */
interface WrittenRule {
  readonly from: readonly string[];
  readonly to?: readonly string[];
}

/** Reads the rules, and gives a function that compiles them for the analyzer in which they are used. */
export function synonymRules(options: JsonFields): (analyze: (text: string) => Token[]) => SynonymNode {
  if (options.any("synonyms_set") !== undefined) throw options.fail("[synonyms_set] is not supported");
  const lines = options.strings("synonyms") ?? linesOption(options, "synonyms");
  if (!lines) throw options.fail("synonym requires either `synonyms` or `synonyms_path` to be configured");
  const expand = options.boolean("expand") ?? true;
  const lenient = options.boolean("lenient") ?? false;
  const text = lines.flatMap((line) => line.split("\n")).filter((line) => line.trim() !== "" && !line.startsWith("#"));
  const written = options.choice("format", ["solr", "wordnet"]) === "wordnet" ? wordnetRules(text) : text.map(solrRule);
  return (analyze) => {
    const root: SynonymNode = {};
    written.forEach((rule, i) => {
      checkpoint();
      const phrases = (texts: readonly string[]): Phrase[] =>
        texts.flatMap((each) => {
          const tokens = analyze(each).filter(({ position }, at, all) => position !== all[at - 1]?.position);
          if (tokens.length > 0 && tokens.every(({ position }, at) => position === at))
            return [tokens.map(({ term }) => term)];
          if (lenient) return [];
          throw invalidRule(
            i,
            `term: ${each} was ${tokens.length > 0 ? "partly" : "completely"} eliminated by analyzer`,
          );
        });
      const inputs = phrases(rule.from);
      const outputs = rule.to ? phrases(rule.to) : expand ? inputs : inputs.slice(0, 1);
      const compiled = { outputs, keepsOriginal: outputs === inputs };
      if (outputs.length > Number(compiled.keepsOriginal))
        for (const input of inputs) (nodeOf(root, input).rules ??= []).push(compiled);
    });
    return root;
  };
}

function invalidRule(index: number, problem: string): TrawlError {
  const cause = new TrawlError(
    400,
    "parse_exception",
    `Invalid synonym rule at line ${index + 1}`,
    {},
    illegalArgument(problem),
  );
  return illegalArgument("failed to build synonyms", cause);
}

function nodeOf(node: SynonymNode, phrase: Phrase): SynonymNode {
  for (const word of phrase) {
    const next = (node.next ??= new Map<string, SynonymNode>());
    next.set(word, (node = next.get(word) ?? {}));
  }
  return node;
}

/** `a, b => c` or `a, b, c`, in which a backslash escapes. */
function solrRule(line: string, index: number): WrittenRule {
  const sides = [[""]];
  for (const [part] of line.matchAll(/=>|\\?[^]/g)) {
    const side = sides[sides.length - 1];
    if (part === "=>") sides.push([""]);
    else if (part === ",") side.push("");
    else side[side.length - 1] += part.at(-1);
  }
  if (sides.length > 2) throw invalidRule(index, "more than one explicit mapping specified on the same line");
  const [from, to] = sides.map((side) => side.map((phrase) => phrase.trim()).filter((phrase) => phrase !== ""));
  return { from, to };
}

/** Prolog facts such as `s(100000001,1,'word',n,1,0).`, where the first number names a set of synonyms. */
function wordnetRules(lines: readonly string[]): WrittenRule[] {
  const sets = new Map<string, string[]>();
  lines.forEach((line, i) => {
    const [, id, quoted] = /^s\((\d+),\d+,'(.*)'/.exec(line) ?? [];
    if (id === undefined) throw invalidRule(i, "not a WordNet fact");
    const word = quoted.replaceAll("''", "'");
    if (!sets.get(id)?.push(word)) sets.set(id, [word]);
  });
  return Array.from(sets.values(), (from) => ({ from }));
}
