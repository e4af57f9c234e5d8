import type { JsonFields } from "../../../base/json-fields.js";
import { formatAddress, parseAddress, parseBlock } from "../../../mapping/types/ip-address.js";
import type { AggregationType } from "../aggregation.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { compareKeys, spelt, termBytes } from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";
import { reduceFixed, labelledLayout, type FixedPart } from "./fixed-buckets.js";
import { parseRanges, rangeBuckets, type Span } from "./range-buckets.js";

/** Its bounds are addresses' bytes, spelt as Latin-1. */
interface AddressRange extends Span<string> {
  readonly key: string | undefined;
}

interface IpRangeParams extends FieldParams {
  readonly ranges: readonly AddressRange[];
  readonly keyed: boolean;
}

/** Sorts after every address. */
const NO_END = "\u0100";

export const ipRange: AggregationType<IpRangeParams, FixedPart> = {
  buckets: "many",

  parse: (fields) => ({
    ...parseFieldParams(fields),
    keyed: fields.boolean("keyed") ?? false,
    ranges: parseRanges(fields, parseRange).sort(
      (a, b) => compareKeys(a.from ?? "", b.from ?? "") || compareKeys(a.to ?? NO_END, b.to ?? NO_END),
    ),
  }),

  aggregator(aggregation, job, parent) {
    const reader = readerFor(job, resolveField(job, aggregation.params, "ip_range", "ip"));
    const { type } = reader.values;
    return rangeBuckets(aggregation, job, parent, reader, aggregation.params.ranges, ({ from, to }) => {
      const cursor = type && job.segment(reader.segment).terms(type.path)?.cursor();
      if (!cursor) return [1, 0];
      const ordinalOf = (address: string): number => {
        cursor.seek(termBytes(address));
        return cursor.ordinal;
      };
      return [from === undefined ? 0 : ordinalOf(from), to === undefined ? Infinity : ordinalOf(to) - 1];
    });
  },

  reduce: reduceFixed,

  layout(aggregation, part) {
    const { ranges, keyed } = aggregation.params;
    const labels = ranges.map((range, place) => {
      const [from, to] = [range.from, range.to].map((bound) => bound && formatAddress(termBytes(bound)));
      return {
        place,
        key: range.key ?? `${from ?? "*"}-${to ?? "*"}`,
        details: { ...(from && { from }), ...(to && { to }) },
      };
    });
    return labelledLayout(part, labels, keyed);
  },
};

function parseRange(fields: JsonFields): AddressRange {
  const [key, mask, from, to] = ["key", "mask", "from", "to"].map((name) => fields.string(name));
  if (mask === undefined) {
    const [start, end] = [from, to].map((text) => (text === undefined ? undefined : spelt(parseAddress(text))));
    return { key, from: start, to: end };
  }
  const [first, last] = parseBlock(mask);
  const carry = last.findLastIndex((byte) => byte !== 0xff);
  const following = last.map((byte, i) => (i < carry ? byte : i === carry ? byte + 1 : 0));
  return {
    key: key ?? mask,
    from: first.some((byte) => byte !== 0) ? spelt(first) : undefined,
    to: carry < 0 ? undefined : spelt(following),
  };
}
