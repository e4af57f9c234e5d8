import { JavaMap } from "../../script/values.js";
import type { Options, Processor, Surroundings } from "../options.js";
import { documentScript, INGEST_CONTEXT, readScript } from "../scripts.js";

const KEYS = ["source", "inline", "id", "lang", "params", "options"];

export function script(options: Options, { scripts }: Surroundings): Processor {
  const definition = new JavaMap(KEYS.filter((key) => options.has(key)).map((key) => [key, options.any(key) ?? null]));
  return documentScript(readScript(definition, scripts), INGEST_CONTEXT);
}
