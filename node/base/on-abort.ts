const listeners = new WeakMap<AbortSignal, Set<() => void>>();

function watch(signal: AbortSignal): Set<() => void> {
  const own = new Set<() => void>();
  listeners.set(signal, own);
  signal.addEventListener("abort", () => own.forEach((listener) => listener()), { once: true });
  return own;
}

/**
 * Returns how to stop listening. One signal may stand for a request to each of a thousand shards, and for all the
 * searches of a connection, so it gets one event listener however many listen here.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const own = listeners.get(signal) ?? watch(signal);
  own.add(listener);
  return () => void own.delete(listener);
}
