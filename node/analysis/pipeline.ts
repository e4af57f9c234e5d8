import { checkpoint } from "../base/checkpoint.js";
import type { Analyzer, Piece, Token } from "./analyzer.js";
import type { CharFilter, FilteredText, TokenFilter, Tokenizer } from "./components.js";
import { filterChain } from "./filter-chain.js";
import { longestFiltered } from "./growth.js";
import { canBeCut, PIECE_CHARS, tokenizeInPieces } from "./pieces.js";

export interface Named<Component> {
  readonly name: string;
  readonly component: Component;
}

export interface Stages {
  readonly charFilters: readonly Named<CharFilter>[];
  readonly tokenizer: Named<Tokenizer>;
  readonly filters: readonly Named<TokenFilter>[];
}

interface Traits {
  readonly name?: string;
  /** Whether a user put the stages together, so that `_analyze` shows each of them. */
  readonly isCustom?: boolean;
  readonly isStandard?: boolean;
  readonly positionIncrementGap?: number;
}

/** A token with its term, and its place in the arrays of two stages. */
const TOKEN_BYTES = 128;
/** A char filter's output, its parts and its table of offsets, for each character. */
const FILTERED_CHAR_BYTES = 16;

/** An analyzer made of char filters, a tokenizer and token filters. */
export class Pipeline implements Analyzer {
  readonly name: string;
  readonly isCustom: boolean;
  readonly isStandard: boolean;
  readonly positionIncrementGap?: number;
  readonly #chain: (tokens: Token[]) => Piece;

  constructor(
    readonly stages: Stages,
    traits: Traits = {},
  ) {
    this.name = traits.name ?? "";
    this.isCustom = traits.isCustom ?? false;
    this.isStandard = traits.isStandard ?? false;
    this.positionIncrementGap = traits.positionIncrementGap;
    this.#chain = filterChain(stages.filters.map(({ component }) => component));
  }

  get isForSearchOnly(): boolean {
    return this.stages.filters.some(({ component }) => component.isForSearchOnly);
  }

  with(traits: Traits): Pipeline {
    return new Pipeline(this.stages, { ...this, ...traits });
  }

  analyze(text: string): Token[] {
    return this.#analyzeWhole(text).tokens;
  }

  #analyzeWhole(text: string): Piece {
    const steps = this.#filterChars(text);
    return this.#filterTokens(this.stages.tokenizer.component(steps.at(0)?.text ?? text), steps);
  }

  analyzeInPieces(text: string, expect: (bytes: number) => void): Iterable<Piece> {
    return text.length <= PIECE_CHARS ? [this.#analyzeWhole(text)] : this.#analyzeLong(text, expect);
  }

  *#analyzeLong(text: string, expect: (bytes: number) => void): Generator<Piece> {
    const { charFilters, filters } = this.stages;
    const tokenizer = this.stages.tokenizer.component;
    const filteredBytes = charFilters.length * FILTERED_CHAR_BYTES * text.length;
    expect(filteredBytes);
    const steps = this.#filterChars(text);
    const filtered = steps.at(0)?.text ?? text;
    if (canBeCut(tokenizer) && filters.every(({ component }) => component.isLocal)) {
      for (const tokens of tokenizeInPieces(tokenizer, filtered))
        if (tokens.length > 0) yield this.#filterTokens(tokens, steps);
    } else {
      const density = filters.reduce((all, { component }) => all * (component.growth ?? 1), tokenizer.density ?? 0.5);
      expect(filteredBytes + TOKEN_BYTES * density * filtered.length);
      yield this.#filterTokens(tokenizer(filtered), steps);
    }
  }

  /** The last step comes first. */
  #filterChars(text: string): FilteredText[] {
    const steps: FilteredText[] = [];
    for (const { component } of this.stages.charFilters) {
      checkpoint();
      steps.unshift(component.filter(steps.at(0)?.text ?? text, longestFiltered(text)));
    }
    checkpoint();
    return steps;
  }

  #filterTokens(tokens: Token[], steps: readonly FilteredText[]): Piece {
    for (const step of steps) {
      for (const token of tokens) {
        token.start = step.originalOffset(token.start);
        token.end = step.originalOffset(token.end);
      }
    }
    return this.#chain(tokens);
  }

  normalize(text: string): string {
    const most = longestFiltered(text);
    for (const { component } of this.stages.charFilters)
      if (component.normalizes) text = component.filter(text, most).text;
    for (const { component } of this.stages.filters) text = component.normalize?.(text) ?? text;
    return text;
  }
}

export function builtInPipeline(tokenizer: Tokenizer, filters: readonly TokenFilter[], isStandard = false): Pipeline {
  const unnamed = filters.map((component) => ({ name: "", component }));
  return new Pipeline(
    { charFilters: [], tokenizer: { name: "", component: tokenizer }, filters: unnamed },
    { isStandard },
  );
}
