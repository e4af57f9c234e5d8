import type { Difference } from "./compare.js";
import type { Corpus } from "./corpus.js";
import { stringify, under, type Json } from "./json.js";

/** A difference, with what a rule needs to know about where it arose. */
export class Finding {
  readonly path: string;
  readonly ours: Json;
  readonly theirs: Json;
  /** The aggregations that the path leads through, outermost first. */
  readonly aggregations: Json[] = [];

  constructor(
    { path, ours, theirs }: Difference,
    readonly request: Json,
    readonly corpus: Corpus,
  ) {
    [this.path, this.ours, this.theirs] = [path, ours, theirs];
    for (const step of path.startsWith("aggregations") ? path.split(".") : []) {
      const siblings = (this.aggregations.at(-1) ?? request).aggs;
      if (siblings?.[step]) this.aggregations.push(siblings[step]);
      // What a pipeline shows depends on the aggregation that it reads.
      const [read] = under(siblings?.[step], "buckets_path");
      if (step.endsWith("p") && typeof read === "string" && read.includes(">"))
        this.aggregations.push(siblings[read.split(">")[0]]);
    }
  }

  /** Whether other scores would explain it. */
  get isRanking(): boolean {
    const isByScore = this.request.sort?.includes("_score") ?? true;
    return this.path.endsWith("_score") || (isByScore && /^hits\.hits\.\d+\.(_id|sort)/.test(this.path));
  }

  has(kind: string): boolean {
    return under(this.request, kind).length > 0;
  }

  /** Whether the part of the request that the difference is in names a field of this type. */
  names(type: string): boolean {
    const part = this.aggregations.length > 0 ? this.aggregations : this.request;
    const fields = [...this.corpus.fields, ...this.corpus.nestedFields].filter(({ mapping }) => mapping.type === type);
    return fields.some(({ name }) => stringify(part).includes(`"${name}"`));
  }
}
