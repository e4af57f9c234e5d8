/** Filters that ask a script about each token. */
import type { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import type { Token } from "../analyzer.js";
import { listOption, type Environment, type TokenFilter } from "../components.js";
import { filterChain } from "../filter-chain.js";
import { checkGrowth } from "../growth.js";

export type TokenPredicate = (token: Token, positionIncrement: number) => boolean;

let compile: ((script: Json) => TokenPredicate) | undefined;

/** The script language is built on analysis and mappings, so each thread hands it in. */
export function provideTokenScripts(compiler: (script: Json) => TokenPredicate): void {
  compile = compiler;
}

function tester(options: JsonFields): (tokens: readonly Token[]) => boolean[] {
  // Settings are flat.
  const script = options.any("script") ?? {
    source: options.string("script.source") ?? options.missing("script.source"),
  };
  const other = Object.keys(options.source).find(
    (key) => key.startsWith("script.") && !/^script\.(source|lang)$/.test(key),
  );
  if (other !== undefined) throw options.fail(`[${options.owner}] does not support [${other}]`);
  if (!compile) throw options.fail(`[${options.owner}] cannot run scripts here`);
  const holds = compile(script);
  return (tokens) => tokens.map((token, i) => holds(token, token.position - (i === 0 ? -1 : tokens[i - 1].position)));
}

export function predicateFilter(options: JsonFields): TokenFilter {
  const test = tester(options);
  return {
    filter(tokens) {
      const verdicts = test(tokens);
      return tokens.filter((_, i) => verdicts[i]);
    },
  };
}

/** Applies some filters to each token that the script picks, by itself. */
export function conditionFilter(options: JsonFields, environment: Environment): TokenFilter {
  const test = tester(options);
  const filters = (listOption(options, "filter") ?? options.missing("filter")).map((name) => environment.filter(name));
  const chain = filterChain(filters);
  const apply = (token: Token): Token[] =>
    chain([{ ...token }]).tokens.map((each) => ({ ...each, position: token.position }));
  return {
    growth: filters.reduce((growth, each) => growth * (each.growth ?? 1), 1),
    filter(tokens) {
      let count = 0;
      return test(tokens).flatMap((isPicked, i) => {
        const made = isPicked ? apply(tokens[i]) : [tokens[i]];
        checkGrowth((count += made.length), tokens);
        return made;
      });
    },
  };
}
