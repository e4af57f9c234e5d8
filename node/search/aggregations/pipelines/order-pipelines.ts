import { checkpoint } from "../../../base/checkpoint.js";
import { validationError } from "../../../base/errors.js";
import type { Aggregation, BoundPipeline, Level } from "../aggregation.js";
import { pathSteps } from "./buckets-path.js";

type Enclosing = Pick<Aggregation, "typeName" | "params"> & { readonly buckets: "none" | "one" | "many" };

const HISTOGRAMS = ["histogram", "date_histogram", "auto_date_histogram"];
const MAX_PIPELINES = 1000;

/** Checks a level's pipelines, and names them in an order in which each follows those that it reads. */
export function orderPipelines(level: Level, parent: Enclosing | undefined): string[] {
  if (level.pipelines.length > MAX_PIPELINES) {
    throw validationError(`at most [${MAX_PIPELINES}] pipeline aggregations may stand side by side`);
  }
  const done = new Set<string>();
  const begun = new Set<string>();
  const visit = (pipeline: BoundPipeline): void => {
    checkpoint();
    const { name, type, params } = pipeline;
    if (done.has(name)) return;
    if (begun.has(name)) throw validationError(`Cyclical dependency found with pipeline aggregator [${name}]`);
    begun.add(name);
    const problem = misplaced(pipeline, parent);
    if (problem) throw validationError(problem);
    for (const path of type.paths(params)) {
      const [first] = pathSteps(level, path);
      const read = level.pipelines.find((other) => other.name === first);
      const child = level.children.find((other) => other.name === first);
      if (type.parent === "anything") checkSibling(name, path, read ? "none" : child?.type.buckets);
      if (read) visit(read);
      else if (!child && first !== "_count" && first !== "_key") {
        throw validationError(`No aggregation found for path [${path}]`);
      }
    }
    done.add(name);
  };
  level.pipelines.forEach(visit);
  return [...done];
}

function misplaced({ name, typeName, type }: BoundPipeline, parent: Enclosing | undefined): string | undefined {
  const subject = `${typeName} aggregation [${name}]`;
  if (type.parent === "anything") return undefined;
  if (type.parent === "buckets") {
    if (!parent) return `${subject} must be declared inside of another aggregation`;
    return parent.buckets === "many" ? undefined : `${subject} must have a multi-bucket aggregation as parent`;
  }
  if (!parent || !HISTOGRAMS.includes(parent.typeName)) {
    const absent = parent ? "" : " but doesn't have a parent";
    return `${subject} must have a histogram, date_histogram or auto_date_histogram as parent${absent}`;
  }
  const { minDocCount = 0 } = parent.params as { minDocCount?: number };
  if (type.parent === "gapless" && minDocCount > 0)
    return `parent histogram of ${subject} must have min_doc_count of 0`;
  return undefined;
}

function checkSibling(name: string, path: string, buckets: Enclosing["buckets"] | undefined): void {
  if (buckets === undefined) {
    throw validationError(`buckets_path aggregation does not exist for aggregation [${name}]: ${path}`);
  }
  if (buckets === "none") {
    throw validationError(
      `The first aggregation in buckets_path must be a multi-bucket aggregation for aggregation [${name}], ` +
        `which it is not for buckets path: ${path}`,
    );
  }
}
