/** A script's value as plain data that can leave its shard. Unlike JSON, it keeps longs, sets and the keys of maps. */
import { bounded } from "../../../script/json-values.js";
import { allocateItems, made } from "../../../script/meter.js";
import {
  JavaCollection,
  JavaList,
  JavaMap,
  JavaObject,
  JavaSet,
  Real,
  within,
  type Value,
} from "../../../script/values.js";

export type ScriptState =
  | null
  | boolean
  | string
  | number
  | bigint
  | { readonly real: number; readonly className: "Double" | "Float" }
  | { readonly list: readonly ScriptState[]; readonly className: string }
  | { readonly set: readonly ScriptState[] }
  | { readonly map: readonly (readonly [ScriptState, ScriptState])[] };

export function saveState(value: Value): ScriptState {
  return bounded(() => save(value));
}

export function loadStates(states: readonly ScriptState[]): Value {
  return bounded(() => new JavaList(states.map(load)), Infinity);
}

function save(value: Value): ScriptState {
  allocateItems(1);
  if (!(value instanceof JavaObject)) return typeof value === "string" ? made(value) : value;
  if (value instanceof Real) return { real: value.value, className: value.className };
  if (value instanceof JavaMap) {
    return within(0, () => ({ map: value.entries().map(([key, item]) => [save(key), save(item)] as const) }));
  }
  if (!(value instanceof JavaCollection)) return save(value.plain?.() ?? value.text());
  const items = within(value.size, () => value.values().map(save));
  return value instanceof JavaSet ? { set: items } : { list: items, className: value.className };
}

function load(state: ScriptState): Value {
  if (typeof state !== "object" || state === null) return state;
  if ("real" in state) return new Real(state.real, state.className);
  if ("list" in state) return new JavaList(state.list.map(load), state.className);
  if ("set" in state) return new JavaSet(new JavaMap(state.set.map((item) => [load(item), true])));
  return new JavaMap(state.map.map(([key, item]) => [load(key), load(item)]));
}
