import { LRUCache } from "lru-cache";
import { MIB } from "../base/units.js";
import type { StoredPipelines } from "../cluster/pipelines.js";
import { readValue } from "../script/json-values.js";
import { MAX_ALLOCATED_BYTES, meter } from "../script/meter.js";
import type { StoredScripts } from "../script/script.js";
import type { Value } from "../script/values.js";
import { metered } from "./limits.js";
import { compilePipeline, type Pipeline } from "./pipeline.js";
import { runStep } from "./run-pipeline.js";

/** A rough size of closures and compiled scripts. Regular expressions charge for themselves. */
const BYTES_PER_CHARACTER = 32;

/** A worker's pipelines, each compiled when it is first used. */
export class PipelineStore {
  readonly #compiled = new LRUCache<string, Pipeline>({ max: 1000, maxSize: MAX_ALLOCATED_BYTES + MIB });

  constructor(
    private readonly pipelines: StoredPipelines,
    private readonly scripts: StoredScripts,
  ) {}

  readonly find = (id: string): Pipeline | undefined => {
    const cached = this.#compiled.get(id);
    const source = this.pipelines.get(id)?.source;
    if (cached || source === undefined) return cached;
    return metered(() => {
      const pipeline = this.compileText(id, source);
      this.#compiled.set(id, pipeline, { size: Math.ceil(meter.allocatedBytes) });
      return pipeline;
    });
  };

  /** `source` must be JSON. */
  compileText(id: string, source: string): Pipeline {
    meter.allocate(BYTES_PER_CHARACTER * source.length);
    return this.compile(id, readValue(source));
  }

  compile(id: string, definition: Value): Pipeline {
    return compilePipeline(id, definition, { scripts: this.scripts, runNested: runStep });
  }
}
