import { illegalArgument } from "../../../base/errors.js";
import { isObject, own, parseJson, stringifyKeepingReals, type Json, type JsonObject } from "../../../base/json.js";
import { MIB } from "../../../base/units.js";
import { compileScript, type CompiledScript } from "../../../script/compile-script.js";
import { bounded, writeValue } from "../../../script/json-values.js";
import { parseScript, type Script } from "../../../script/script.js";
import { double, JavaMap, type Value } from "../../../script/values.js";
import { currentBudget, weigh } from "../../query-budget.js";
import { ScriptDocument } from "../../scripts/script-document.js";
import type { AggregationType, Aggregator, BoundAggregation } from "../aggregation.js";
import type { ShardJob } from "../shard-job.js";
import { perDocument } from "./per-document.js";
import { loadStates, saveState, type ScriptState } from "./script-state.js";

interface ScriptedParams {
  readonly init: Script | undefined;
  readonly map: Script;
  readonly combine: Script;
  readonly reduce: Script;
}

interface ScriptedPart {
  /** What `combine_script` gave on each shard. */
  readonly states: readonly ScriptState[];
}

export const scriptedMetric: AggregationType<ScriptedParams, ScriptedPart> = {
  buckets: "none",

  parse(fields, { name }) {
    const shared = stringifyKeepingReals(fields.object("params") ?? {});
    const optional = (step: string): Script | undefined => {
      const json = fields.any(`${step}_script`);
      return json === undefined ? undefined : withParams(parseScript(json), shared);
    };
    const required = (step: string): Script => {
      const script = optional(step);
      if (!script) throw illegalArgument(`[${step}Script] must not be null: [${name}]`);
      return script;
    };
    return { init: optional("init"), map: required("map"), combine: required("combine"), reduce: required("reduce") };
  },

  needsScores: ({ map }) => map.source.includes("_score"),
  aggregator: scriptedAggregator,
  reduce: (_, parts) => ({ states: parts.flatMap(({ states }) => states) }),

  render: ({ params }, part, { writer }) => ({ value: writer.raw(Buffer.from(result(params, part))) }),

  metric(params, key = "value") {
    const path = key.split(".");
    if (path.shift() !== "value") return undefined;
    return (part) => {
      const value = path.reduce<Json | undefined>(
        (outer, name) => (isObject(outer) ? own(outer, name) : undefined),
        parseJson(result(params, part)),
      );
      if (value === null || typeof value === "number" || typeof value === "bigint") return Number(value ?? NaN);
      throw illegalArgument(`[${key}] of a [scripted_metric] must be a number to be read by a path`);
    };
  },
};

function withParams(script: Script, shared: string): Script {
  const taken = parseJson(shared) as JsonObject;
  const twice = Object.keys(parseJson(script.params) as JsonObject).find((key) => own(taken, key) !== undefined);
  if (twice !== undefined)
    throw illegalArgument(`Parameter name "${twice}" used in both aggregation and script parameters`);
  const members = [shared, script.params].map((text) => text.slice(1, -1)).filter((text) => text !== "");
  return { ...script, params: `{${members.join(",")}}` };
}

function compiled(script: Script, step: string, variables: readonly string[]): CompiledScript {
  return compileScript(script, { name: `aggs_${step}`, variables, ownParams: step === "init" }, (bytes) =>
    currentBudget().expect(bytes),
  );
}

function result({ reduce }: ScriptedParams, { states }: ScriptedPart): string {
  currentBudget().expect(2 * weigh(states));
  const text = writeValue(compiled(reduce, "reduce", ["states"]).run([loadStates(states)]));
  currentBudget().build(2 * text.length);
  return text;
}

function scriptedAggregator({ params }: BoundAggregation<ScriptedParams>, job: ShardJob): Aggregator<ScriptedPart> {
  const { budget } = job;
  const init = params.init && compiled(params.init, "init", ["state"]);
  const map = compiled(params.map, "map", ["state", "doc", "_score"]);
  const combine = compiled(params.combine, "combine", ["state"]);
  const document = new ScriptDocument(job.context.reader);
  const states: Value[] = [];
  let [held, weighAt] = [0, 4 * MIB];

  // Most of what a script allocates is garbage, so now and then the states are weighed instead.
  const run = (script: CompiledScript, variables: Value[]): void => {
    script.run(variables);
    budget.hold(script.allocatedBytes);
    if ((held += script.allocatedBytes) < weighAt) return;
    budget.free(held);
    held = Math.min(
      held,
      states.reduce<number>((sum, state) => sum + 2 * weigh(saveState(state)), 0),
    );
    budget.hold(held);
    weighAt = 1.5 * held + 4 * MIB;
  };

  return perDocument(job, {
    bytes: 400,
    start(): { state: Value; combined?: [ScriptState] } {
      const state = bounded(() => new JavaMap());
      states.push(state);
      if (init) run(init, [state]);
      return { state };
    },
    add({ state }, { segment, doc }, score) {
      document.moveTo(segment, doc);
      run(map, [state, document, double(score)]);
    },
    finish(bucket) {
      // The script may change the state, so it runs once.
      bucket.combined ??= [saveState(combine.run([bucket.state]))];
      budget.build(weigh(bucket.combined));
      return { states: bucket.combined };
    },
  });
}
