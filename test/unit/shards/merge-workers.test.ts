import { EventEmitter } from "node:events";
import { Channel } from "../../../node/base/channel.js";
import type { MergeJob } from "../../../node/engine/merge/merge-types.js";
import { MergeWorkers } from "../../../node/shards/merge-workers.js";
import { merge } from "../../../node/shards/writer-actions.js";

/** Threads whose merges last until the test ends them. */
function heldWorkers(): { workers: MergeWorkers; started: string[]; finish: Map<string, () => void> } {
  const started: string[] = [];
  const finish = new Map<string, () => void>();
  let threads = 0;
  const workers = new MergeWorkers(() => {
    const thread = threads++;
    const ends = [new EventEmitter(), new EventEmitter()];
    const [main, worker] = ends.map(
      (end, i) =>
        new Channel(
          Object.assign(end, {
            postMessage: (message: unknown) => queueMicrotask(() => ends[1 - i].emit("message", message)),
          }),
        ),
    );
    worker.handle(merge, ({ path }) => {
      started.push(`${path} on ${thread}`);
      return new Promise((resolve) => finish.set(path, () => resolve({ docMaps: [] })));
    });
    return main;
  });
  return { workers, started, finish };
}

function job(path: string): MergeJob {
  const options = { codec: "default", sort: [], renewDictionary: false } as const;
  return { path, sources: [], options, isQuick: path.startsWith("quick"), abort: new Int32Array(1) };
}

const turn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

test("a second thread starts only for a quick merge behind a long one", async () => {
  const { workers, started, finish } = heldWorkers();
  for (const path of ["quick-1", "long-1", "long-2", "quick-2"]) void workers.run(job(path));
  await turn();
  expect(started).toEqual(["quick-1 on 0"]);
  finish.get("quick-1")!();
  await turn();
  finish.get("quick-2")!();
  await turn();
  expect(started).toEqual(["quick-1 on 0", "long-1 on 0", "quick-2 on 1"]);
});

test("an aborted merge does not wait for its turn", async () => {
  const { workers } = heldWorkers();
  const aborted = job("long-2");
  void workers.run(job("long-1"));
  const result = workers.run(aborted);
  aborted.abort[0] = 1;
  workers.dropAborted();
  await expect(result).rejects.toThrow("aborted");
});
