import type { Analyzer } from "../../analysis/analyzer.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { FieldType } from "../../mapping/field-type.js";
import type { Mapping } from "../../mapping/mapping.js";
import type { Plan } from "../plan.js";
import type { ShardContext } from "../shard-context.js";
import type { Query } from "./query.js";

/** Each clause costs cursors and buffers in every segment. */
export const MAX_CLAUSES = 4096;

/** `_id` and `_index` can be searched, though no segment holds them as fields. */
export type QueryField = FieldType | { readonly storage: "id" | "index"; readonly path: string; readonly type: string };

const META_FIELDS = new Map<string, QueryField>([
  ["_id", { storage: "id", path: "_id", type: "_id" }],
  ["_index", { storage: "index", path: "_index", type: "_index" }],
]);

/** What the queries of one request share while they are planned against one shard. */
export class Planner {
  readonly mapping: Mapping;
  #clauses = 0;

  constructor(
    readonly context: ShardContext,
    /** The `nested` object whose documents are being matched. */
    public nestedPath: string | undefined,
    private readonly planKind: (query: Query, planner: Planner) => Plan,
  ) {
    this.mapping = context.reader.mapping;
  }

  plan(query: Query): Plan {
    this.context.deadline.check();
    return this.planKind(query, this);
  }

  planNested(query: Query, path: string): Plan {
    const outer = this.nestedPath;
    this.nestedPath = path;
    const plan = this.plan(query);
    this.nestedPath = outer;
    return plan;
  }

  /** Nothing if the field is not mapped, which matches no document. */
  field(name: string): QueryField | undefined {
    const field = this.mapping.field(name);
    if (field?.searchable === false) throw illegalArgument(`Cannot search on field [${name}] since it is not indexed.`);
    return field ?? META_FIELDS.get(name);
  }

  analyzer(name: string): Analyzer {
    const analyzer = this.mapping.analysis.analyzer(name);
    if (!analyzer) throw this.error(`analyzer [${name}] not found`);
    return analyzer;
  }

  limit(setting: string, fallback: number): number {
    return Number(this.context.reader.settings[setting] ?? fallback);
  }

  /** For queries whose cost grows with the index rather than with their matches. */
  expensive(what: string, advice = ""): void {
    if (!this.context.refusesExpensive) return;
    throw this.error(`${what} cannot be executed when 'search.allow_expensive_queries' is set to false.${advice}`);
  }

  /** Counts leaves towards the limit of the whole query. */
  addClauses(count: number): void {
    this.context.deadline.check();
    this.#clauses += count;
    if (this.#clauses <= MAX_CLAUSES) return;
    const reason = `Query contains too many nested clauses; maxClauseCount is set to ${MAX_CLAUSES}`;
    throw new TrawlError(400, "too_many_nested_clauses", reason);
  }

  /** Runs `plan`. If that refuses a value and `lenient` is set, the result is `fallback`. */
  leniently<Result>(lenient: boolean | undefined, fallback: Result, plan: () => Result): Result {
    if (!lenient) return plan();
    try {
      return plan();
    } catch (error) {
      const isRefusal = error instanceof TrawlError && error.status === 400 && this.#clauses <= MAX_CLAUSES;
      if (isRefusal && error.type !== "task_cancelled_exception") return fallback;
      throw error;
    }
  }

  error(reason: string, cause?: TrawlError): TrawlError {
    const { indexName, indexUuid } = this.context.reader;
    return new TrawlError(400, "query_shard_exception", reason, { index_uuid: indexUuid, index: indexName }, cause);
  }
}
