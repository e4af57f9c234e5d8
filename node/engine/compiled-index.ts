import { readsFiles } from "../analysis/index-analysis.js";
import type { JsonObject } from "../base/json.js";
import { Awake, SHARD_REST_PERIODS, SHARDS_SPARED, type Sleeper } from "../base/resting.js";
import type { Settings } from "../base/settings.js";
import { compileMapping } from "../mapping/compile-mapping.js";
import type { Mapping } from "../mapping/mapping.js";
import { readWriterSettings, type WriterSettings } from "./writer-settings.js";

/** What a shard needs to know of its index, as plain data. */
export interface IndexSchema {
  readonly name: string;
  readonly uuid: string;
  readonly settings: Settings;
  readonly settingsVersion: number;
  readonly mapping: JsonObject;
  readonly mappingVersion: number;
}

/** A compiled mapping takes ten times the memory of its JSON, and under a millisecond to make again. */
const awake = new Awake(SHARD_REST_PERIODS, SHARDS_SPARED);

/** One version of an index, ready for use on one thread. A version that nobody uses is never compiled. */
export class CompiledIndex {
  #mapping: Mapping | undefined;
  #settings: WriterSettings | undefined;
  #sleeper: Sleeper | undefined;

  constructor(readonly schema: IndexSchema) {}

  /** Being awake must not keep alive a version that has been replaced. */
  static #sleeperOf(reference: WeakRef<CompiledIndex>): Sleeper {
    return {
      rest() {
        const index = reference.deref();
        if (index && !readsFiles(index.schema.settings)) index.#mapping = undefined;
        return true;
      },
    };
  }

  get mapping(): Mapping {
    this.#mapping ??= compileMapping(this.schema.mapping, this.schema.settings);
    awake.use((this.#sleeper ??= CompiledIndex.#sleeperOf(new WeakRef(this))));
    return this.#mapping;
  }

  get settings(): WriterSettings {
    return (this.#settings ??= readWriterSettings(this.schema.settings));
  }
}

const inUse = new Map<string, WeakRef<CompiledIndex>>();
const forget = new FinalizationRegistry<string>((key) => {
  if (!inUse.get(key)?.deref()) inUse.delete(key);
});

/** The one `CompiledIndex` of this version on this thread, for as long as some shard uses it. */
export function sharedIndex(schema: IndexSchema): CompiledIndex {
  const key = `${schema.uuid}/${schema.mappingVersion}/${schema.settingsVersion}`;
  let index = inUse.get(key)?.deref();
  if (!index) {
    index = new CompiledIndex(schema);
    inUse.set(key, new WeakRef(index));
    forget.register(index, key);
  }
  return index;
}
