import type { JsonFields } from "../../base/json-fields.js";
import type { Token } from "../analyzer.js";
import { DEAD, type Automaton } from "../automata/automaton.js";
import { LazyAutomaton } from "../automata/lazy-automaton.js";
import { parseRegexp } from "../automata/parse-regexp.js";
import type { Tokenizer } from "../components.js";
import { patternOption } from "../pattern-option.js";
import { addWord } from "./character-runs.js";

const REMEMBER_EVERY = 64;

type Spans = (text: string) => Iterable<readonly [start: number, end: number]>;

/** A `group` of -1 splits at the matches. */
export function patternTokenizer(options: JsonFields, group = options.integer("group") ?? -1): Tokenizer {
  const pattern = patternOption(options.string("pattern") ?? "\\W+", options);
  if (group > pattern.groupCount) throw options.fail(`[${options.owner}] the pattern has no group ${group}`);
  const spans: Spans = function* (text) {
    for (const match of pattern.matches(text)) yield [match.start(Math.max(group, 0)), match.end(Math.max(group, 0))];
  };
  return group < 0 ? splitting(spans) : keeping(spans);
}

export function simplePatternTokenizer(options: JsonFields): Tokenizer {
  return keeping(longestMatches(options));
}

export function simplePatternSplitTokenizer(options: JsonFields): Tokenizer {
  return splitting(longestMatches(options));
}

function keeping(spans: Spans): Tokenizer {
  return (text) => {
    const tokens: Token[] = [];
    for (const [start, end] of spans(text)) if (end > start) addWord(tokens, text, start, end);
    return tokens;
  };
}

function splitting(separators: Spans): Tokenizer {
  return keeping(function* (text) {
    let from = 0;
    for (const [start, end] of separators(text)) {
      yield [from, start];
      from = end;
    }
    yield [from, text.length];
  });
}

function longestMatches(options: JsonFields): Spans {
  const automaton = new LazyAutomaton(parseRegexp(options.string("pattern") ?? ""));
  automaton.makeAllStates();
  return function* (text) {
    const hopeless = new Set<number>();
    for (let start = 0; start < text.length;) {
      const end = longestMatch(automaton, text, start, hopeless);
      if (end > start) yield [start, end];
      start = end > start ? end : start + (text.codePointAt(start)! > 0xffff ? 2 : 1);
    }
  };
}

/** `hopeless` holds a sample of the pairs of state and offset known to lead to no match: it keeps a scan linear. */
function longestMatch(automaton: Automaton, text: string, start: number, hopeless: Set<number>): number {
  const sinceMatch: number[] = [];
  let end = start;
  for (let at = start, depth = 0, state = automaton.start; at < text.length;) {
    const codePoint = text.codePointAt(at)!;
    at += codePoint > 0xffff ? 2 : 1;
    state = automaton.step(state, codePoint, depth++);
    const pair = state * (text.length + 1) + at;
    if (state === DEAD || hopeless.has(pair)) break;
    if (automaton.accepts(state, depth)) [end, sinceMatch.length] = [at, 0];
    else if (at % REMEMBER_EVERY < 2) sinceMatch.push(pair);
  }
  for (const pair of sinceMatch) hopeless.add(pair);
  return end;
}
