/** The `include` and `exclude` of a `terms` aggregation. */
import { acceptsText } from "../../../analysis/automata/automaton.js";
import { DEFAULT_MAX_STATES } from "../../../analysis/automata/lazy-automaton.js";
import { parseRegexp, REGEXP_OPERATORS } from "../../../analysis/automata/parse-regexp.js";
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isArray, isObject } from "../../../base/json.js";
import { budgetedAutomaton } from "../../query/terms/budgeted-automaton.js";
import type { ShardJob } from "../shard-job.js";
import { parseKey, termText, type BucketKey, type KeyFormat } from "../values/key-format.js";
import type { KeySource } from "../values/key-source.js";
import { partitionOf } from "./partition.js";

type Selector =
  | { readonly kind: "pattern"; readonly pattern: string }
  | { readonly kind: "values"; readonly values: readonly string[] }
  | { readonly kind: "partition"; readonly partition: number; readonly partitions: number };

export interface TermSelectors {
  readonly include: Selector | undefined;
  readonly exclude: Selector | undefined;
}

type Test = (key: BucketKey) => boolean;

const DEFAULT_MAX_PATTERN_LENGTH = 1000;
const KEYS_PER_DEADLINE_CHECK = 1024;

export function parseSelectors(fields: JsonFields): TermSelectors {
  const include = parseSelector(fields, "include");
  const exclude = parseSelector(fields, "exclude");
  if (include?.kind === "partition" && exclude) {
    throw illegalArgument("Cannot specify any excludes when using a partition-based include");
  }
  return { include, exclude };
}

function parseSelector(fields: JsonFields, key: keyof TermSelectors): Selector | undefined {
  const json = fields.any(key);
  if (json === undefined) return undefined;
  if (isArray(json)) return { kind: "values", values: fields.strings(key)! };
  if (key === "exclude" || !isObject(json)) return { kind: "pattern", pattern: fields.string(key)! };
  const options = new JsonFields(json, key, illegalArgument);
  const partition = options.integer("partition") ?? options.missing("partition");
  const partitions = options.integer("num_partitions") ?? options.missing("num_partitions");
  options.finish();
  if (!(partition >= 0 && partition < partitions && partitions < 2 ** 31)) {
    throw illegalArgument(`Partition must be >=0 and < numPartition which is ${partitions}`);
  }
  return { kind: "partition", partition, partitions };
}

/** Judges only the keys that turn up, and each of them once. */
export class TermFilter {
  readonly #include: Test | undefined;
  readonly #exclude: Test | undefined;
  readonly #verdicts = new Map<number, boolean>();

  /** Nothing if every term is wanted. */
  static of(name: string, job: ShardJob, source: KeySource, selectors: TermSelectors): TermFilter | undefined {
    return selectors.include || selectors.exclude ? new TermFilter(name, job, source, selectors) : undefined;
  }

  private constructor(
    private readonly name: string,
    private readonly job: ShardJob,
    private readonly source: KeySource,
    { include, exclude }: TermSelectors,
  ) {
    this.#include = include && this.#test(include);
    this.#exclude = exclude && this.#test(exclude);
  }

  /** Judges these keys, as far as the deadline allows. */
  prepare(keys: Iterable<number>): void {
    const unknown = Int32Array.from(new Set(keys))
      .filter((key) => !this.#verdicts.has(key))
      .sort();
    this.job.whileTimeRemains(() => {
      for (let start = 0; start < unknown.length; start += KEYS_PER_DEADLINE_CHECK) {
        const some = [...unknown.subarray(start, start + KEYS_PER_DEADLINE_CHECK)];
        this.source.bucketKeys(some.map((key) => this.source.rank(key))).forEach((term, i) => {
          this.#verdicts.set(some[i], (this.#include?.(term) ?? true) && !this.#exclude?.(term));
        });
        this.job.context.deadline.check();
      }
    });
  }

  accepts(key: number): boolean {
    return this.#verdicts.get(key) === true;
  }

  #test(selector: Selector): Test {
    const { format } = this.source.reader.values;
    if (format.unmapped) return () => false;
    switch (selector.kind) {
      case "values": {
        const listed = new Set(selector.values.map((value) => parseKey(format, value, this.job.context.now)));
        return (key) => listed.has(key);
      }
      case "partition":
        return (key) => partitionOf(key, format, selector.partitions) === selector.partition;
      case "pattern":
        return this.#matcher(selector.pattern, format);
    }
  }

  #matcher(pattern: string, { family }: KeyFormat): Test {
    if (family !== "string") {
      throw illegalArgument(
        `Aggregation [${this.name}] cannot support regular expression style include/exclude settings as they can ` +
          "only be applied to string fields. Use an array of values for include/exclude clauses",
      );
    }
    const most = Number(this.job.context.reader.settings["index.max_regex_length"] ?? DEFAULT_MAX_PATTERN_LENGTH);
    if (pattern.length > most) {
      throw illegalArgument(
        `The length of regex [${pattern.length}] used in the request has exceeded the allowed maximum of [${most}]. ` +
          "This maximum can be set by changing the [index.max_regex_length] index level setting.",
      );
    }
    const automaton = budgetedAutomaton(parseRegexp(pattern, REGEXP_OPERATORS, false), DEFAULT_MAX_STATES);
    return (key) => acceptsText(automaton, termText(key as string));
  }
}
