/** Turns joined partials into the response, running the pipelines on the way. */
import type { Json, JsonObject } from "../../base/json.js";
import { currentBudget, OverBudget, weigh } from "../query-budget.js";
import type { Aggregation, BoundAggregation, BucketJson, BucketType, Layout, Level, Partial } from "./aggregation.js";
import type { Period, PipelineAnswer, Rendering, ShownBuckets } from "./aggregation.js";
import { opened } from "./packed-part.js";
import { PART_BYTES } from "./siblings.js";

/** The top of a response is like a bucket without a key or a count. */
export function renderTop(level: Level, partials: readonly Partial[], rendering: Rendering): JsonObject {
  const buckets = { counts: [0], children: partials.map((part) => [part]) };
  return new Buckets(level, { buckets, rows: [0], head: () => ({}), label: () => "" }, rendering).render(0);
}

class Buckets implements ShownBuckets {
  rows: readonly number[];
  readonly #answers: (ReadonlyMap<number, PipelineAnswer> | undefined)[] = [];
  /** Those that a pipeline has looked into. */
  #inner: Map<number, Buckets> | undefined;

  constructor(
    readonly level: Level,
    readonly layout: Layout,
    private readonly rendering: Rendering,
  ) {
    this.rows = layout.rows;
    for (const { name, type, params } of level.pipelines) {
      try {
        currentBudget().build(PART_BYTES * this.rows.length);
        const { answers, rows = this.rows } = type.run(params, this);
        this.#answers.push(answers);
        this.rows = rows;
      } catch (error) {
        throw OverBudget.within(name, error);
      }
    }
  }

  part(child: number, row: number): Partial {
    return opened(this.layout.buckets.children[child][row]);
  }

  inner(child: number, row: number): Buckets {
    const inner = this.#layOut(child, row, this.part(child, row));
    (this.#inner ??= new Map()).set(row * this.level.children.length + child, inner);
    currentBudget().build(PART_BYTES);
    return inner;
  }

  answer(pipeline: number, row: number): PipelineAnswer | undefined {
    return this.#answers[pipeline]?.get(row);
  }

  period(row: number): Period | undefined {
    return this.layout.period?.(row) ?? this.rendering.period;
  }

  readonly render = (row: number): BucketJson => {
    const { children, pipelines } = this.level;
    const bucket = this.layout.head(row);
    for (let c = 0; c < children.length; c++) {
      const child = children[c];
      const part = this.part(c, row);
      try {
        this.#put(bucket, child, this.#body(child, c, row, part), child.type.typedName?.(part, child.params));
      } catch (error) {
        throw OverBudget.within(child.name, error);
      }
    }
    for (let p = 0; p < pipelines.length; p++) {
      const answer = this.answer(p, row);
      if (answer) this.#put(bucket, pipelines[p], answer.json(), pipelines[p].type.typedName);
    }
    return bucket;
  };

  #body(child: BoundAggregation, c: number, row: number, part: Partial): JsonObject {
    const { type } = child;
    if (type.buckets === "none") return type.render(child, part, this.#renderingIn(row));
    const { layout, rows, render } = this.#layOut(c, row, part);
    if (type.buckets === "one") return render(0);
    const { writer } = this.rendering;
    const isPlain = !layout.keyed && child.children.length + child.pipelines.length === 0;
    const json = isPlain ? layout.headsJson?.(rows) : undefined;
    if (json) return Object.assign({}, layout.summary, { buckets: writer.writtenList(rows.length, json) });
    const buckets = layout.keyed ? writer.keyed(rows, (i) => layout.label(i), render) : writer.list(rows, render);
    return Object.assign({}, layout.summary, { buckets });
  }

  #layOut(c: number, row: number, part: Partial): Buckets {
    const { children } = this.level;
    const known = this.#inner?.get(row * children.length + c);
    if (known) return known;
    const rendering = this.#renderingIn(row);
    const type = children[c].type as BucketType<unknown, Partial>;
    return new Buckets(children[c], type.layout(children[c], part, rendering), rendering);
  }

  #renderingIn(row: number): Rendering {
    if (!this.layout.period) return this.rendering;
    const { typedKeys, totalAsInteger, writer } = this.rendering;
    return { typedKeys, totalAsInteger, writer, period: this.layout.period(row) };
  }

  #put(bucket: BucketJson, { name, typeName, meta }: Aggregation, body: JsonObject, typedName = typeName): void {
    currentBudget().build(PART_BYTES + 2 * (name.length + weigh(meta)));
    const value: Json = meta ? { meta, ...body } : body;
    const key = this.rendering.typedKeys ? `${typedName}#${name}` : name;
    if (key === "__proto__") Object.defineProperty(bucket, key, { value, enumerable: true });
    else bucket[key] = value;
  }
}
