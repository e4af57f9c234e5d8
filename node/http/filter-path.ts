import { matchesWildcard } from "../base/wildcard.js";
import { remembered, selectJson, type Selection } from "../mapping/source/select-json.js";

/** What is left to match of one filter. The steps of a filter are shared, so that a Set keeps each only once. */
interface Step {
  readonly pattern: string;
  readonly next: Step | undefined;
}

function parseFilter(filter: string): Step | undefined {
  return filter
    .split(/(?<!\\)\./)
    .reduceRight<Step | undefined>((next, part) => ({ pattern: part.replaceAll("\\.", "."), next }), undefined);
}

/** The steps that remain below `key`, or "matched" if a filter ends at it. */
function advance(steps: ReadonlySet<Step>, key: string): Set<Step> | "matched" {
  const remaining = new Set<Step>();
  for (let step of steps) {
    // `**` stands for any number of levels, so it both stays for those below and lets the next step try this one.
    for (; step.pattern === "**" && step.next; step = step.next) remaining.add(step);
    if (!matchesWildcard(step.pattern, key)) continue;
    if (!step.next) return "matched";
    remaining.add(step.next);
  }
  return remaining;
}

function selection(includes: ReadonlySet<Step> | "matched", excludes: ReadonlySet<Step> | "matched"): Selection {
  if (excludes === "matched" || (includes !== "matched" && includes.size === 0)) return "none";
  if (includes === "matched" && excludes.size === 0) return "all";
  return {
    included: includes === "matched",
    member: (key) => selection(includes === "matched" ? includes : advance(includes, key), advance(excludes, key)),
  };
}

/** Applies `filter_path`: dotted paths with `*` and `**`, which pass through arrays. A leading `-` excludes. */
export function filterPaths(json: Uint8Array, filters: readonly string[]): Uint8Array {
  const includes = new Set<Step>();
  const excludes = new Set<Step>();
  for (const filter of filters.map((text) => text.trim()).filter((text) => text !== "")) {
    const excluded = filter.startsWith("-");
    const step = parseFilter(excluded ? filter.slice(1) : filter);
    if (step) (excluded ? excludes : includes).add(step);
  }
  return selectJson(json, remembered(selection(includes.size === 0 ? "matched" : includes, excludes)));
}
