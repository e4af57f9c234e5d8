/**
 * What `structuredClone` does to a message, several times faster, and refusing anything but plain data. Shared memory
 * stays shared.
 */
export function clone<Value>(value: Value): Value {
  if (typeof value === "function") throw new Error("a message holds a function");
  if (typeof value !== "object" || value === null) return value;
  return cloneObject(value) as Value;
}

function cloneObject(value: object): unknown {
  if (Array.isArray(value)) return value.map(clone);
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) {
    const copy: Record<string, unknown> = { ...value };
    for (const key in copy)
      if (typeof copy[key] === "object" || typeof copy[key] === "function") copy[key] = clone(copy[key]);
    return copy;
  }
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, clone(item)]));
  if (value instanceof Set) return new Set([...value].map(clone));
  if (value instanceof SharedArrayBuffer) return value;
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (!ArrayBuffer.isView(value)) throw new Error(`a message holds a ${value.constructor.name}`);
  if (value.buffer instanceof SharedArrayBuffer) return value;
  return value instanceof Uint8Array ? new Uint8Array(value) : (value as Uint32Array).slice();
}
