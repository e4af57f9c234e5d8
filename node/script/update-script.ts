/** A scripted update, as the primary runs it. Replicas get only the document that results. */
import { illegalArgument, TrawlError } from "../base/errors.js";
import type { ScriptedUpdate } from "../engine/writer-host.js";
import type { UpdateOutcome } from "../mapping/source/apply-update.js";
import { compileScript, type ScriptContext } from "./compile-script.js";
import { bounded, readValue, writeValue } from "./json-values.js";
import { parseScript } from "./script.js";
import { JavaMap, toText, type Value } from "./values.js";

export const UPDATE_CONTEXT: ScriptContext = { name: "update", variables: ["ctx"] };

/** Other shards wait for the thread while a batch runs. */
const MAX_BATCH_STEPS = 200_000_000;
const stepsByBatch = new WeakMap<object, number>();
const decoder = new TextDecoder();

export function runUpdateScript({ script, source, index, id, current, now, batch }: ScriptedUpdate): UpdateOutcome {
  const steps = stepsByBatch.get(batch) ?? 0;
  if (steps > MAX_BATCH_STEPS) {
    throw new TrawlError(
      429,
      "es_rejected_execution_exception",
      "the scripts of this bulk have used up their steps; send the update again",
    );
  }
  const metadata: [string, Value][] = [
    ["_index", index],
    ["_id", id],
    ["_routing", current?.routing ?? null],
    ["_version", current ? BigInt(current.version) : null],
    ["_now", BigInt(now)],
  ];
  const writes = current ? "index" : "create";
  const ctx = new JavaMap([["op", writes], ["_source", readValue(decoder.decode(source))], ...metadata]);
  let compiled;
  try {
    compiled = compileScript(parseScript(script), UPDATE_CONTEXT);
    compiled.run([ctx]);
  } catch (error) {
    throw error instanceof TrawlError ? illegalArgument("failed to execute script", error) : error;
  } finally {
    stepsByBatch.set(batch, steps + (compiled?.steps ?? 0));
  }
  const changed = metadata.find(([key, value]) => ctx.has(key) && ctx.get(key) !== value);
  if (changed) throw illegalArgument(`${changed[0]} cannot be updated`);
  const op = ctx.get("op");
  if (op === "none" || op === "noop" || (op === "delete" && !current)) return { kind: "noop" };
  if (op === "delete") return { kind: "delete" };
  if (op !== writes && op !== "index") {
    throw illegalArgument(`[op] must be one of delete, ${writes} or noop, not [${bounded(() => toText(op))}]`);
  }
  const result = ctx.get("_source");
  if (!(result instanceof JavaMap)) throw illegalArgument("[_source] must be a map after the script has run");
  return { kind: "write", source: Buffer.from(writeValue(result)) };
}
