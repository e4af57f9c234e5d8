import type { JsonObject } from "../base/json.js";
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

/** One version of an index, ready for use on one thread. A version that nobody uses is never compiled. */
export class CompiledIndex {
  #mapping: Mapping | undefined;
  #settings: WriterSettings | undefined;

  constructor(readonly schema: IndexSchema) {}

  get mapping(): Mapping {
    return (this.#mapping ??= compileMapping(this.schema.mapping, this.schema.settings));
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
