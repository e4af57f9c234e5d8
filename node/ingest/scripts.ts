import { asString, as } from "../script/casts.js";
import { compileScript, type ScriptContext } from "../script/compile-script.js";
import { toJson, writeValue } from "../script/json-values.js";
import { made, meter } from "../script/meter.js";
import { parseScript, type Script, type StoredScripts } from "../script/script.js";
import { JavaMap, toText, type Value } from "../script/values.js";
import type { IngestDocument } from "./ingest-document.js";
import { claim } from "./limits.js";
import { toBytes } from "./processors/bytes.js";
import { addToMap, parseJsonText } from "./processors/json.js";
import { uriParts } from "./processors/uri-parts.js";
import { urlDecode } from "./processors/urldecode.js";

export const INGEST_CONTEXT: ScriptContext = {
  name: "ingest",
  variables: ["ctx"],
  ownParams: true,
  functions: {
    "Processors.bytes/1": (text) => toBytes(asString(text)),
    "Processors.lowercase/1": (text) => made(asString(text).toLowerCase()),
    "Processors.uppercase/1": (text) => made(asString(text).toUpperCase()),
    "Processors.urlDecode/1": (text) => made(urlDecode(asString(text))),
    "Processors.uriParts/1": (text) => uriParts(asString(text)),
    "Processors.json/1": (text) => parseJsonText(toText(text)),
    "Processors.json/2"(map, key) {
      const target = as(JavaMap, map);
      addToMap(target, parseJsonText(toText(target.get(key))), false);
      return null;
    },
  },
};

export const CONDITION_CONTEXT: ScriptContext = { name: "condition", variables: ["ctx"], returns: "boolean" };

export function readScript(definition: Value, stored: StoredScripts): Script {
  const script = parseScript(toJson(definition), stored);
  const params = definition instanceof JavaMap ? definition.get("params") : null;
  return params === null ? script : { ...script, params: writeValue(params) };
}

/** What a run costs counts toward its document's bounds. */
export function documentScript(script: Script, context: ScriptContext): (document: IngestDocument) => Value {
  const compiled = compileScript(script, context, claim);
  return (document) => {
    try {
      return compiled.run([document.ctx]);
    } finally {
      meter.spend(compiled.steps);
      meter.allocate(compiled.allocatedBytes);
    }
  };
}
