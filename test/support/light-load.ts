import { setTimeout as sleep } from "node:timers/promises";

type Send = (method: string, path: string, body?: unknown) => Promise<unknown>;

/** Bulks, searches and gets, one after another, on one index. `send` takes a string as NDJSON. Returns how to stop. */
export async function startLightLoad(index: string, send: Send): Promise<() => Promise<void>> {
  await send("PUT", `/${index}`, { settings: { number_of_shards: 2, number_of_replicas: 1 } });
  let isStopped = false;
  const running = (async () => {
    for (let round = 0; !isStopped; round++) {
      const lines = Array.from(
        { length: 50 },
        (_, i) => `{"index":{"_id":"${round}-${i}"}}\n{"name":"cod ${i}","depth":${i}}\n`,
      );
      await send("POST", `/${index}/_bulk?refresh=true`, lines.join(""));
      await send("POST", `/${index}/_search`, {
        query: { match: { name: "cod" } },
        aggs: { depth: { avg: { field: "depth" } } },
      });
      await send("GET", `/${index}/_doc/${round}-0`);
      await sleep(100);
    }
  })();
  // A failure is reported by stopping.
  running.catch(() => undefined);
  return () => {
    isStopped = true;
    return running;
  };
}
