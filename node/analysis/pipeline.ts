import { checkpoint } from "../base/checkpoint.js";
import type { Analyzer, Token } from "./analyzer.js";
import type { CharFilter, FilteredText, TokenFilter, Tokenizer } from "./components.js";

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

/** An analyzer made of char filters, a tokenizer and token filters. */
export class Pipeline implements Analyzer {
  readonly name: string;
  readonly isCustom: boolean;
  readonly isStandard: boolean;
  readonly positionIncrementGap?: number;

  constructor(
    readonly stages: Stages,
    traits: Traits = {},
  ) {
    this.name = traits.name ?? "";
    this.isCustom = traits.isCustom ?? false;
    this.isStandard = traits.isStandard ?? false;
    this.positionIncrementGap = traits.positionIncrementGap;
  }

  with(traits: Traits): Pipeline {
    return new Pipeline(this.stages, { ...this, ...traits });
  }

  analyze(text: string): Token[] {
    const { charFilters, tokenizer, filters } = this.stages;
    const steps: FilteredText[] = [];
    for (const { component } of charFilters) {
      checkpoint();
      steps.push(component.filter(steps.at(-1)?.text ?? text));
    }
    checkpoint();
    let tokens = tokenizer.component(steps.at(-1)?.text ?? text);
    for (const step of steps.reverse()) {
      for (const token of tokens) {
        token.start = step.originalOffset(token.start);
        token.end = step.originalOffset(token.end);
      }
    }
    for (const { component } of filters) {
      checkpoint();
      tokens = component.filter(tokens);
    }
    return tokens;
  }

  normalize(text: string): string {
    for (const { component } of this.stages.charFilters) if (component.normalizes) text = component.filter(text).text;
    for (const { component } of this.stages.filters) text = component.normalize?.(text) ?? text;
    return text;
  }
}
