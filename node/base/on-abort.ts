import { Roster } from "./roster.js";

const listeners = new WeakMap<AbortSignal, Roster<() => void>>();

function watch(signal: AbortSignal): Roster<() => void> {
  const own = new Roster<() => void>();
  listeners.set(signal, own);
  signal.addEventListener("abort", () => own.list().forEach((listener) => listener()), { once: true });
  return own;
}

/**
 * Returns how to stop listening. One signal may stand for a request to each of a thousand shards, and for all the
 * searches of a connection, so it gets one event listener however many listen here.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  return (listeners.get(signal) ?? watch(signal)).add(listener);
}
