/** `buckets_path`: names joined by `>`, of which the last may have a key, as in `hosts['a']>errors>latency.max`. */
import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument, type TrawlError } from "../../../base/errors.js";
import type { BoundAggregation, Level, ShownBuckets } from "../aggregation.js";
import { splitKey } from "../path-element.js";

export type GapPolicy = "skip" | "insert_zeros" | "keep_values";

/** Reads a number in one bucket. It is NaN for a gap, and nothing where a pipeline or a named bucket is absent. */
export type PathReader = (shown: ShownBuckets, row: number) => number | undefined;

const NOT_A_NUMBER = "buckets_path must reference either a number value or a single value numeric metric aggregation";
const CLASS_NAMES: Readonly<Record<string, string>> = {
  sterms: "StringTerms",
  lterms: "LongTerms",
  dterms: "DoubleTerms",
};

/** The names and keys of a path, one after another. */
export function pathSteps(level: Level, path: string): string[] {
  const steps: string[] = [];
  let current: Level | undefined = level;
  for (const element of path.split(">")) {
    const [name, key] = splitKey(element.trim(), current ? [...current.children, ...current.pipelines] : []);
    steps.push(name, ...(key === undefined ? [] : [key]));
    current = current?.children.find((child) => child.name === name);
  }
  return steps;
}

/** What the path gives in each of the buckets, in their order. */
export function valuesAlong(shown: ShownBuckets, path: string, gapPolicy: GapPolicy): (number | undefined)[] {
  return readAll(shown, pathSteps(shown.level, path), gapPolicy);
}

export function readAll(shown: ShownBuckets, steps: readonly string[], gapPolicy: GapPolicy): (number | undefined)[] {
  const read = pathReader(shown.level, steps);
  const takesEmpty = gapPolicy === "keep_values" || steps[0] === "_count";
  return shown.rows.map((row) => {
    checkpoint();
    const value = read(shown, row);
    if (value === undefined) return undefined;
    const isGap = !Number.isFinite(value) || (!takesEmpty && shown.layout.buckets.counts[row] === 0);
    return !isGap ? value : gapPolicy === "insert_zeros" ? 0 : NaN;
  });
}

export function isValue(value: number | undefined): value is number {
  return value !== undefined && !Number.isNaN(value);
}

/** `'name'` picks one bucket by its key. */
export function quotedKey(step: string | undefined): string | undefined {
  return step !== undefined && step.length > 1 && step.startsWith("'") && step.endsWith("'")
    ? step.slice(1, -1)
    : undefined;
}

export function rowLabelled({ rows, layout }: ShownBuckets, label: string): number | undefined {
  return rows.find((row) => layout.label(row) === label);
}

function pathReader(level: Level, [name, ...rest]: readonly string[]): PathReader {
  if (name === "_count" && rest.length === 0) return ({ layout }, row) => layout.buckets.counts[row];
  if (name === "_key" && rest.length === 0) return readKey;
  const key = rest.length === 0 ? undefined : rest.join(".");
  const p = level.pipelines.findIndex((pipeline) => pipeline.name === name);
  if (p >= 0) {
    return (shown, row) => {
      const answer = shown.answer(p, row);
      return answer && (answer.read(key) ?? refuse(noSuchValue(name, key)));
    };
  }
  const c = level.children.findIndex((child) => child.name === name);
  if (c < 0) throw illegalArgument(`No aggregation [${name}] found for buckets_path`);
  const child = level.children[c];
  if (child.type.buckets === "many") return readerOfMany(child, c, rest);
  if (child.type.buckets === "one") {
    if (rest.length === 0) throw illegalArgument(`${NOT_A_NUMBER}, got: [${child.typeName}] at aggregation [${name}]`);
    const read = pathReader(child, key === "doc_count" ? ["_count"] : rest);
    return (shown, row) => read(shown.inner(c, row), 0);
  }
  const read = child.type.metric?.(child.params, key) ?? refuse(noSuchValue(name, key));
  return (shown, row) => read(shown.part(c, row), shown.period(row));
}

function readerOfMany(
  child: BoundAggregation,
  c: number,
  [step, ...rest]: readonly (string | undefined)[],
): PathReader {
  if (step === "_bucket_count") return (shown, row) => shown.inner(c, row).rows.length;
  const label = quotedKey(step);
  if (label === undefined || rest.length === 0) {
    return (shown, row) => {
      const typed = child.type.typedName?.(shown.part(c, row), child.params) ?? child.typeName;
      const found = step === undefined ? (CLASS_NAMES[typed] ?? typed) : "Object[]";
      throw illegalArgument(`${NOT_A_NUMBER}, got: [${found}] at aggregation [${child.name}]`);
    };
  }
  const read = pathReader(child, rest as string[]);
  return (shown, row) => {
    const inner = shown.inner(c, row);
    const picked = rowLabelled(inner, label);
    return picked === undefined ? undefined : read(inner, picked);
  };
}

function readKey({ layout }: ShownBuckets, row: number): number {
  const { key } = layout.head(row);
  if (typeof key === "number" || typeof key === "bigint") return Number(key);
  throw illegalArgument(`${NOT_A_NUMBER}, got: [String] at aggregation [_key]`);
}

function noSuchValue(name: string, key: string | undefined): TrawlError {
  return illegalArgument(
    key === undefined
      ? `${NOT_A_NUMBER}, but [${name}] contains multiple values. Please specify which to use.`
      : `path not supported for [${name}]: [${key}]`,
  );
}

function refuse(error: TrawlError): never {
  throw error;
}
