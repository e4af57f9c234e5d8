/** A pipeline's definition, checked and compiled. */
import { own } from "../base/json.js";
import type { StoredScripts } from "../script/script.js";
import { JavaMap, toText, type Value } from "../script/values.js";
import type { IngestDocument } from "./ingest-document.js";
import { Options, type Processor } from "./options.js";
import { PROCESSORS } from "./processors.js";
import { CONDITION_CONTEXT, documentScript, readScript } from "./scripts.js";

/** A processor, with the options that all of them take. */
export interface Step {
  readonly type: string;
  readonly tag: string | undefined;
  readonly description: string | undefined;
  readonly condition: { readonly source: string; readonly holds: (document: IngestDocument) => Value } | undefined;
  readonly ignoreFailure: boolean;
  readonly onFailure: readonly Step[] | undefined;
  readonly process: Processor;
}

export interface Pipeline {
  readonly id: string;
  readonly version: number | undefined;
  readonly steps: readonly Step[];
  readonly onFailure: readonly Step[] | undefined;
}

export interface PipelineParts {
  readonly scripts: StoredScripts;
  /** Runs a step that lies within a processor. */
  readonly runNested: (step: Step, document: IngestDocument) => void;
}

const NEEDING_DATA = ["geoip", "ip_location", "enrich", "inference", "attachment", "registered_domain"];

export function compilePipeline(id: string, definition: Value, parts: PipelineParts): Pipeline {
  const options = new Options(definition instanceof JavaMap ? definition : new JavaMap());
  options.string("description");
  options.map("_meta");
  options.boolean("deprecated");
  const version = options.integer("version");
  const steps = compileSteps(options.list("processors") ?? options.missing("processors"), options, parts);
  const handlers = options.list("on_failure");
  options.finish(`pipeline [${id}]`);
  if (handlers?.length === 0) {
    throw options.fail(undefined, `pipeline [${id}] cannot have an empty on_failure option defined`);
  }
  return { id, version, steps, onFailure: handlers && compileSteps(handlers, options, parts) };
}

function compileSteps(definitions: readonly Value[], owner: Options, parts: PipelineParts): Step[] {
  return definitions.flatMap((definition) => {
    if (!(definition instanceof JavaMap)) throw owner.fail(undefined, "a processor must be an object");
    return definition.entries().map(([type, given]) => compileStep(toText(type), given, parts));
  });
}

function compileStep(type: string, given: Value, parts: PipelineParts): Step {
  if (type === "script" && typeof given === "string") given = new JavaMap([["source", given]]);
  const options = new Options(given instanceof JavaMap ? given : new JavaMap(), type);
  const build = own(PROCESSORS, type);
  if (!build) {
    const why = NEEDING_DATA.includes(type) ? `: Trawl does not support the [${type}] processor` : "";
    throw options.fail(undefined, `No processor type exists with name [${type}]${why}`);
  }
  if (!(given instanceof JavaMap)) throw options.fail(undefined, `processor [${type}] must be an object`);
  const handlers = options.list("on_failure");
  if (handlers?.length === 0) throw options.fail("on_failure", "processors list cannot be empty");
  const nested = (definition: JavaMap): Processor => {
    const [step] = compileSteps([definition], options, parts);
    return (document) => parts.runNested(step, document);
  };
  const step = {
    type,
    tag: options.tag,
    description: options.string("description"),
    condition: options.building("if", () => compileCondition(options.any("if"), parts.scripts)),
    ignoreFailure: options.boolean("ignore_failure"),
    onFailure: handlers && compileSteps(handlers, options, parts),
    process: options.building(undefined, () => build(options, { scripts: parts.scripts, nested })),
  };
  options.finish(`processor [${type}]`);
  return step;
}

function compileCondition(definition: Value | undefined, scripts: StoredScripts): Step["condition"] {
  if (definition === undefined) return undefined;
  const script = readScript(definition, scripts);
  return { source: script.id ?? script.source, holds: documentScript(script, CONDITION_CONTEXT) };
}
