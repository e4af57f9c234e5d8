import { illegalArgument, type TrawlError } from "../base/errors.js";
import { instantAt } from "../script/library/date-formats.js";
import { Temporal } from "../script/library/temporal.js";
import { classNameOf, JavaList, JavaMap, JavaSet, within, type Value } from "../script/values.js";

/** They lie in `ctx` beside the source's fields. */
export const METADATA_FIELDS = [
  ...["_index", "_type", "_id", "_routing", "_version", "_version_type"],
  ...["_if_seq_no", "_if_primary_term", "_dynamic_templates"],
];

const MAX_PATH_STEPS = 100;

/** What templates see: the fields, which are also under `_source`, and `_ingest`. */
class TemplateModel extends JavaMap {
  constructor(private readonly document: IngestDocument) {
    super();
  }

  override has(key: Value): boolean {
    return key === "_source" || key === "_ingest" || this.document.ctx.has(key);
  }

  override get(key: Value): Value {
    const { ctx, ingest } = this.document;
    return key === "_ingest" ? ingest : key === "_source" ? ctx : ctx.get(key);
  }
}

/** A document on its way through pipelines. Paths have dots between their steps, and a step into a list is a number. */
export class IngestDocument {
  readonly ingest: JavaMap;
  /** Why no more processors run. */
  halt: "dropped" | "rerouted" | "terminated" | undefined;
  #model: JavaMap | undefined;

  constructor(
    readonly ctx: JavaMap,
    readonly now: number,
    /** False if there is no such pipeline. */
    readonly callPipeline: (id: string, document: IngestDocument) => boolean,
  ) {
    this.ingest = new JavaMap([["timestamp", new Temporal("ZonedDateTime", instantAt(now).instant)]]);
  }

  get model(): JavaMap {
    return (this.#model ??= new TemplateModel(this));
  }

  /** Nothing if there is no such field. */
  find(path: string): Value | undefined {
    const { root, steps } = this.#parse(path);
    return steps.reduce(childOf, root);
  }

  get(path: string): Value {
    const { root, steps } = this.#parse(path);
    return steps.reduce<Value>((parent, step) => requiredChild(parent, step, path), root);
  }

  /** Makes the objects that are missing on the way. */
  set(path: string, value: Value): void {
    const { root, steps } = this.#parse(path);
    const leaf = steps.pop()!;
    let parent: Value = root;
    for (const step of steps) {
      if (parent instanceof JavaMap && parent.get(step) === null) parent.set(step, new JavaMap());
      parent = requiredChild(parent, step, path);
    }
    if (parent instanceof JavaMap) parent.set(leaf, value);
    else if (parent instanceof JavaList) {
      requiredChild(parent, leaf, path);
      parent.items[Number(leaf)] = value;
    } else {
      const what = parent === null ? "null parent" : `parent object of type [${javaType(parent)}]`;
      throw illegalArgument(`cannot set [${leaf}] with ${what} as part of path [${path}]`);
    }
  }

  /** Makes a list of what is there, and adds to it. */
  append(path: string, values: readonly Value[], allowDuplicates = true): void {
    const present = this.find(path);
    const list = present instanceof JavaList ? present : new JavaList(present === undefined ? [] : [present]);
    const sizeBefore = list.size;
    for (const value of values) if (allowDuplicates || !list.has(value)) list.add(value);
    if (present === undefined || list.size > sizeBefore) this.set(path, list);
  }

  remove(path: string): void {
    const { root, steps } = this.#parse(path);
    const leaf = steps.pop()!;
    const parent = steps.reduce<Value>((each, step) => requiredChild(each, step, path), root);
    requiredChild(parent, leaf, path);
    if (parent instanceof JavaList) parent.items.splice(Number(leaf), 1);
    else (parent as JavaMap).delete(leaf);
  }

  source(): JavaMap {
    return new JavaMap(this.ctx.entries().filter(([key]) => !METADATA_FIELDS.includes(key as string)));
  }

  #parse(path: string): { root: JavaMap; steps: string[] } {
    if (path === "") throw illegalArgument("path cannot be null nor empty");
    const steps = path.split(".", MAX_PATH_STEPS + 1);
    if (steps.length > MAX_PATH_STEPS) throw illegalArgument(`a path may have at most [${MAX_PATH_STEPS}] steps`);
    const prefix = steps.length > 1 && (steps[0] === "_ingest" || steps[0] === "_source") ? steps.shift() : undefined;
    while (steps.at(-1) === "") steps.pop();
    if (steps.length === 0) throw illegalArgument(`path [${path}] is not valid`);
    return { root: prefix === "_ingest" ? this.ingest : this.ctx, steps };
  }
}

const INDEX = /^\d+$/;

function childOf(parent: Value | undefined, step: string): Value | undefined {
  if (parent instanceof JavaMap) return parent.get(step) ?? (parent.has(step) ? null : undefined);
  return parent instanceof JavaList && INDEX.test(step) ? parent.items[Number(step)] : undefined;
}

function requiredChild(parent: Value, step: string, path: string): Value {
  const child = childOf(parent, step);
  if (child !== undefined) return child;
  throw illegalArgument(`${whyAbsent(parent, step)} as part of path [${path}]`);
}

function whyAbsent(parent: Value, step: string): string {
  if (parent === null) return `cannot resolve [${step}] from null`;
  if (parent instanceof JavaMap) return `field [${step}] not present`;
  if (!(parent instanceof JavaList)) return `cannot resolve [${step}] from object of type [${javaType(parent)}]`;
  return /^-?\d+$/.test(step)
    ? `[${step}] is out of bounds for array with length [${parent.size}]`
    : `[${step}] is not an integer, cannot be used as an index`;
}

/** For a path that a document has chosen. Whoever wrote a logged text must not decide where it goes. */
export function ordinaryPath(path: string): string {
  const [first] = path.replace(/^_source\./, "").split(".", 1);
  if (METADATA_FIELDS.includes(first)) throw illegalArgument(`a document may not set the metadata field [${first}]`);
  return path;
}

export function javaType(value: Exclude<Value, null>): string {
  const name = classNameOf(value);
  return `java.${/(List|Map|Set)$/.test(name) ? "util" : "lang"}.${name}`;
}

export function wrongType(path: string, value: Exclude<Value, null>, wanted: string): TrawlError {
  return illegalArgument(`field [${path}] of type [${javaType(value)}] cannot be cast to [java.${wanted}]`);
}

export function deepCopy(value: Value): Value {
  if (value instanceof JavaList || value instanceof JavaSet) {
    return within(value.size, () => new JavaList(value.values().map(deepCopy)));
  }
  if (!(value instanceof JavaMap)) return value;
  return within(0, () => new JavaMap(value.entries().map(([key, item]) => [key, deepCopy(item)])));
}
