/** Splits a scroll or a point in time into parts that can be read at the same time: by shard first, then by document. */
import { crc32 } from "node:zlib";
import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { derived } from "../../engine/segment/derived-cache.js";
import { SEQ_NO_FIELD, WINDOW_DOCS, WINDOW_SHIFT } from "../../engine/segment/segment.js";
import { countWindow, nextSetBit } from "../../kernels/bitsets.js";
import { i32, u8, type Address } from "../../kernels/heap.js";
import type { Plan } from "../plan.js";
import { ALL, anyOf, bool, NONE } from "../query/combine-plans.js";
import type { ShardContext } from "../shard-context.js";
import { Effort, Matcher, NO_MORE_WINDOWS } from "./matchers/matcher.js";
import { constantWeight } from "./scorers/weight-for.js";
import type { SegmentScope } from "./segment-scope.js";

const LIMIT_SETTING = "index.max_slices_per_scroll";

export interface Slice {
  readonly id: number;
  readonly max: number;
  readonly field: string;
}

/** The slices of a point in time share one snapshot, so they can go by `_seq_no`, which is cheaper to read than `_id`. */
export function parseSlice(json: Json, inPointInTime: boolean): Slice {
  const fields = new JsonFields(json, "slice");
  const id = fields.integer("id") ?? fields.missing("id");
  const max = fields.integer("max") ?? fields.missing("max");
  const field = fields.string("field") ?? (inPointInTime ? SEQ_NO_FIELD : "_id");
  fields.finish();
  if (id < 0) throw illegalArgument("id must be greater than or equal to 0");
  if (max <= 1) throw illegalArgument("max must be greater than 1");
  if (id >= max) throw illegalArgument("max must be greater than id");
  return { id, max, field };
}

export function slicePlan({ reader }: ShardContext, { id, max, field }: Slice): Plan {
  const limit = Number(reader.settings[LIMIT_SETTING] ?? 1024);
  if (max > limit) {
    throw illegalArgument(
      `The number of slices [${max}] is too large. It must be less than [${limit}]. ` +
        `This limit can be set by changing the [${LIMIT_SETTING}] index level setting.`,
    );
  }
  const type = reader.mapping.field(field);
  if (field !== "_id" && !type) throw illegalArgument(`field ${field} not found`);
  if (type && (type.storage !== "number" || !type.aggregatable)) {
    throw illegalArgument(`cannot load numeric doc values on ${field}`);
  }
  const shards = Number(reader.settings["index.number_of_shards"] ?? 1);
  if (max < shards) return reader.shard % max === id ? ALL : NONE;
  if (id % shards !== reader.shard) return NONE;
  const parts = Math.floor(max / shards) + Number(reader.shard < max % shards);
  const part = Math.floor(id / shards);
  if (parts === 1) return ALL;
  return type ? byValue(type.path, part, parts) : byId(part, parts);
}

function partOf(hash: number, parts: number): number {
  // The high bits of a multiplicative hash, for values such as timestamps share their low ones.
  return Math.floor(((Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32) * parts);
}

/** A document goes by its least value, and one without a value is in the first part. */
function byValue(field: string, part: number, parts: number): Plan {
  const own: Plan = {
    kind: "value_test",
    field,
    min: -Infinity,
    max: Infinity,
    forSegment: () => (values) => partOf(Number(values[0]) % 2 ** 32, parts) === part,
  };
  return part === 0 ? anyOf([own, bool({ mustNot: [{ kind: "exists", field }] })]) : own;
}

function byId(part: number, parts: number): Plan {
  const plan: Plan = {
    kind: "computed",
    name: "slice",
    plan: ALL,
    matcher: (scope) => new IdSliceMatcher(scope, part, parts),
    weigh: (boost) => constantWeight(plan, boost),
  };
  return plan;
}

class IdSliceMatcher extends Matcher {
  /** An i32 for each document, which all slices share. */
  readonly #hashes: Address;

  constructor(
    private readonly scope: SegmentScope,
    private readonly part: number,
    private readonly parts: number,
  ) {
    const { segment, context } = scope;
    super(segment.docCount / parts, Effort.COLUMN);
    const roots = segment.roots();
    this.#hashes = derived(`id hashes ${segment.path}`, 4 * segment.docCount, (hashes) => {
      for (let doc = 0; doc < segment.docCount; doc++) {
        context.deadline.check();
        const isRoot = !roots || (roots[doc >> 3] & (1 << (doc & 7))) !== 0;
        i32[(hashes >> 2) + doc] = isRoot ? crc32(segment.document(doc).id) : 0;
      }
    });
  }

  protected findWindow(from: number): number {
    return from < this.scope.segment.windowCount ? from : NO_MORE_WINDOWS;
  }

  match(window: number, mask: Address): number {
    const hashes = (this.#hashes >> 2) + (window << WINDOW_SHIFT);
    for (let offset = 0; (offset = nextSetBit(mask, offset, WINDOW_DOCS)) < WINDOW_DOCS; offset++) {
      if (partOf(i32[hashes + offset], this.parts) !== this.part) u8[mask + (offset >> 3)] &= ~(1 << (offset & 7));
    }
    return countWindow(mask);
  }
}
