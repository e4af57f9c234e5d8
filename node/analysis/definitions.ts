import { illegalArgument } from "../base/errors.js";
import { JsonFields } from "../base/json-fields.js";
import { isObject, own, type Json, type JsonObject } from "../base/json.js";
import type { Settings } from "../base/settings.js";
import { ANALYZERS } from "./built-in-analyzers.js";
import { CHAR_FILTERS } from "./char-filters/char-filters.js";
import { integerOption, listOption, type Factory, type TokenFilter } from "./components.js";
import { lowerCaseFilter, TOKEN_FILTERS } from "./filters/token-filters.js";
import { Pipeline, type Named, type Stages } from "./pipeline.js";
import { TOKENIZERS } from "./tokenizers/tokenizers.js";

const PREFIX = "index.analysis.";
const SECTIONS = ["char_filter", "tokenizer", "filter", "analyzer", "normalizer"] as const;
type Section = (typeof SECTIONS)[number];

type Typed<Component> = Named<Component> & { readonly type: string };

/** Of an analyzer, and of a filter that holds others. Every text passes through each of them. */
const MAX_FILTERS = 256;

const OLD_NAMES = { nGram: "ngram", edgeNGram: "edge_ngram", delimited_payload_filter: "delimited_payload" };
/** Filters that give a word several tokens. The rules of synonyms are read without the first kind, and refuse the second. */
const SKIPPED_BY_SYNONYMS = ["synonym", "synonym_graph", "multiplexer", "keyword_repeat", "dictionary_decompounder"];
const REFUSED_BY_SYNONYMS = [
  "word_delimiter",
  "word_delimiter_graph",
  "ngram",
  "edge_ngram",
  "shingle",
  "common_grams",
  "fingerprint",
];

/** The parts of a custom analyzer. Each is a name or, in `_analyze`, a definition in place. */
export interface Recipe {
  readonly charFilters: readonly Json[];
  readonly tokenizer: Json;
  readonly filters: readonly Json[];
}

/** Builds what an index's `index.analysis.SECTION.NAME.OPTION` settings define, and what is built in. */
export class Definitions {
  readonly #sections = new Map(SECTIONS.map((section) => [section, new Map<string, JsonObject>()]));

  constructor(private readonly settings: Settings) {
    for (const [key, value] of Object.entries(settings)) {
      if (!key.startsWith(PREFIX)) continue;
      const [section, name, ...option] = key.slice(PREFIX.length).split(".");
      const definitions = this.#sections.get(section as Section);
      if (!definitions || option.length === 0) throw illegalArgument(`unknown setting [${key}]`);
      definitions.set(name, { ...definitions.get(name), [option.join(".")]: value });
    }
  }

  names(section: Section): string[] {
    return [...this.#sections.get(section)!.keys()];
  }

  /** Builds the parts that no analyzer may use, so that a fault in one is found all the same. */
  checkComponents(): void {
    for (const name of this.names("char_filter")) this.#component("char_filter", CHAR_FILTERS, name);
    for (const name of this.names("tokenizer")) this.#component("tokenizer", TOKENIZERS, name);
    for (const name of this.names("filter")) this.#component("filter", TOKEN_FILTERS, name);
  }

  analyzer(name: string): Pipeline | undefined {
    const definition = this.#sections.get("analyzer")!.get(name);
    if (!definition)
      return own(ANALYZERS, name) && this.#component("analyzer", ANALYZERS, name).component.with({ name });
    if ((definition.type ?? "custom") !== "custom")
      return this.#component("analyzer", ANALYZERS, name).component.with({ name });
    const options = new JsonFields(definition, name, illegalArgument);
    const tokenizer = options.string("tokenizer");
    if (!tokenizer) throw illegalArgument(`analyzer [${name}] must specify either an analyzer type, or a tokenizer`);
    const gap =
      "position_increment_gap" in definition ? integerOption(options, "position_increment_gap", 0, 0) : undefined;
    return this.customAnalyzer(readRecipe(options, tokenizer)).with({ name, positionIncrementGap: gap });
  }

  normalizer(name: string): Pipeline | undefined {
    const definition =
      this.#sections.get("normalizer")!.get(name) ?? (name === "lowercase" ? { type: name } : undefined);
    if (!definition) return undefined;
    if (definition.type === "lowercase") return this.customNormalizer({ charFilters: [], filters: [definition] });
    return this.customNormalizer(readRecipe(new JsonFields(definition, name, illegalArgument), "keyword"));
  }

  customAnalyzer(recipe: Recipe): Pipeline {
    if (recipe.charFilters.length + recipe.filters.length > MAX_FILTERS) {
      throw illegalArgument(`an analyzer may have at most [${MAX_FILTERS}] char filters and token filters`);
    }
    const head = {
      charFilters: recipe.charFilters.map((part) => this.#component("char_filter", CHAR_FILTERS, part)),
      tokenizer: this.#component("tokenizer", TOKENIZERS, recipe.tokenizer),
    };
    const filters = recipe.filters.map((part) => this.#component("filter", TOKEN_FILTERS, part));
    const stages: Stages = { ...head, filters: filters.map((filter, i) => chained(filter, head, filters.slice(0, i))) };
    const isStandard =
      recipe.tokenizer === "standard" &&
      !this.names("tokenizer").includes("standard") &&
      stages.charFilters.length === 0 &&
      stages.filters.length === 1 &&
      stages.filters[0].component === lowerCaseFilter;
    return new Pipeline(stages, { isCustom: true, isStandard });
  }

  customNormalizer(recipe: Omit<Recipe, "tokenizer">): Pipeline {
    const pipeline = this.customAnalyzer({ ...recipe, tokenizer: "keyword" });
    const charFilter = pipeline.stages.charFilters.find(({ component }) => !component.normalizes);
    if (charFilter) throw illegalArgument(`Custom normalizer may not use char filter [${charFilter.name}]`);
    const filter = pipeline.stages.filters.find(({ component }) => !component.normalize);
    if (filter) throw illegalArgument(`Custom normalizer may not use filter [${filter.name}]`);
    return pipeline;
  }

  #component<Component>(
    section: Section,
    factories: Readonly<Record<string, Factory<Component>>>,
    part: Json,
    isInner = false,
  ): Typed<Component> {
    if (typeof part !== "string" && !isObject(part)) throw illegalArgument(`[${section}] must be a name or an object`);
    const definition = isObject(part) ? part : this.#sections.get(section)!.get(part);
    const options = new JsonFields(definition ?? {}, isObject(part) ? section : part, illegalArgument);
    const type = definition ? (options.string("type") ?? options.missing("type")) : options.owner;
    const factory = own(factories, own(OLD_NAMES, type) ?? type);
    if (!factory) {
      const problem = definition ? `Unknown ${section} type [${type}] for` : `failed to find ${section} under name`;
      throw illegalArgument(`${problem} [${options.owner}]`);
    }
    let innerCount = 0;
    const filter = (name: string): TokenFilter => {
      if (isInner) throw illegalArgument(`filter [${options.owner}] cannot be used inside another filter`);
      if (++innerCount > MAX_FILTERS) {
        throw illegalArgument(`filter [${options.owner}] may hold at most [${MAX_FILTERS}] filters`);
      }
      return this.#component("filter", TOKEN_FILTERS, name, true).component;
    };
    const component = factory(options, { settings: this.settings, filter });
    return { name: isObject(part) ? `__anonymous__${type}` : part, type, component };
  }
}

function chained(
  filter: Typed<TokenFilter>,
  head: Omit<Stages, "filters">,
  before: readonly Typed<TokenFilter>[],
): Named<TokenFilter> {
  const { after, isForSearchOnly } = filter.component;
  if (!after) return filter;
  const refused = before.find(({ type }) => REFUSED_BY_SYNONYMS.includes(type));
  if (refused) throw illegalArgument(`Token filter [${refused.name}] cannot be used to parse synonyms`);
  const reader = new Pipeline({ ...head, filters: before.filter(({ type }) => !SKIPPED_BY_SYNONYMS.includes(type)) });
  return { name: filter.name, component: { ...after((text) => reader.analyze(text)), isForSearchOnly } };
}

function readRecipe(options: JsonFields, tokenizer: string): Recipe {
  options.choice("type", ["custom"]);
  const charFilters = listOption(options, "char_filter") ?? [];
  const filters = listOption(options, "filter") ?? [];
  return { charFilters, tokenizer, filters };
}
