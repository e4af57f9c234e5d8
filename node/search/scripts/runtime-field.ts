import { illegalArgument, TrawlError } from "../../base/errors.js";
import { parseJson, type Json, type JsonObject } from "../../base/json.js";
import { compileMapping } from "../../mapping/compile-mapping.js";
import type { RuntimeDefinition } from "../../mapping/definition/runtime-fields.js";
import type { KeywordFieldType, NumberFieldType } from "../../mapping/field-type.js";
import type { Mapping } from "../../mapping/mapping.js";
import { asBoolean, asDouble, asLong, asString, illegal } from "../../script/casts.js";
import type { ScriptContext } from "../../script/compile-script.js";
import { toJson } from "../../script/json-values.js";
import { made } from "../../script/meter.js";
import { parseScript } from "../../script/script.js";
import type { Value } from "../../script/values.js";
import { valuesAt } from "../fetch/source-values.js";
import { DocumentScript } from "./document-script.js";
import type { ComputedField, ScriptDocument } from "./script-document.js";
import { FIELD_FUNCTIONS } from "./search-contexts.js";

const MAX_VALUES = 100;

/** What the running script has emitted. */
let emitted: Json[] = [];

const wholeNumber = (value: Value): Json => toJson(asLong(value));
const EMITTERS: Record<string, (...args: Value[]) => Json> = {
  boolean: asBoolean,
  date: wholeNumber,
  long: wholeNumber,
  double: asDouble,
  geo_point: (lat, lon) => ({ lat: asDouble(lat), lon: asDouble(lon) }),
  ip: asString,
  keyword: (value) => made(asString(value)),
};

function contextOf(type: string): ScriptContext {
  const convert = EMITTERS[type];
  const emit = (...args: Value[]): Value => {
    if (emitted.push(convert(...args)) <= MAX_VALUES) return null;
    throw illegal(`A runtime field may emit at most [${MAX_VALUES}] values for a document`);
  };
  return {
    name: `${type}_field`,
    variables: ["doc"],
    functions: { ...FIELD_FUNCTIONS, [`emit/${convert.length}`]: emit },
  };
}

type ColumnField = NumberFieldType | KeywordFieldType;

/** One runtime field, for one search of one shard. */
export class RuntimeField {
  /** Has only this field, and indexes what `values` gives. */
  readonly storage: Mapping;
  readonly type: ComputedField;
  readonly #script: DocumentScript | undefined;
  #isRunning = false;

  constructor(
    readonly name: string,
    private readonly definition: RuntimeDefinition,
  ) {
    const { type, format, script } = definition;
    const mappingWith = (format: string | undefined): Mapping =>
      compileMapping({ properties: { [name]: format ? { type, format } : { type } } }, {});
    this.storage = mappingWith(type === "date" ? "epoch_millis" : undefined);
    const stored = this.storage.field(name) as ColumnField;
    const shown = type === "date" ? (mappingWith(format).field(name) as ColumnField) : stored;
    const compute = (doc: ScriptDocument): unknown[] => this.values(doc).map((json) => stored.fromSource(json));
    this.type = { ...shown, sourcePaths: [], compute } as ComputedField;
    this.#script = script && new DocumentScript(parseScript(script), contextOf(type));
  }

  values(doc: ScriptDocument): Json[] {
    if (!this.#script) return this.#fromSource(doc);
    if (this.#isRunning)
      throw illegalArgument(`Cyclic dependency detected while resolving runtime fields: ${this.name}`);
    const outer = emitted;
    this.#isRunning = true;
    try {
      emitted = [];
      this.#script.run(doc);
      return emitted;
    } catch (error) {
      if (isScriptFailure(error) && this.definition.on_script_error === "continue") return [];
      throw error;
    } finally {
      emitted = outer;
      this.#isRunning = false;
    }
  }

  /** Values that do not fit the type are left out. */
  #fromSource(doc: ScriptDocument): Json[] {
    return valuesAt(parseJson(doc.visibleSource()) as JsonObject, this.name).flatMap((json) => {
      try {
        const stored = json === null ? undefined : this.type.fromSource(json);
        return stored === undefined ? [] : [this.definition.type === "date" ? (stored as number) : json];
      } catch (error) {
        if (error instanceof TrawlError) return [];
        throw error;
      }
    });
  }
}

export function isScriptFailure(error: unknown): boolean {
  return error instanceof TrawlError && error.type === "script_exception";
}
