/** What a run changes in the process around the node's code: the sources of chance, and a few methods that it watches. */
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { setImmediate } from "node:timers/promises";
import { generateId } from "../../node/coordinator/documents/generated-id.js";
import { RequestTable } from "../../node/engine/request-table.js";
import { forgetDerived } from "../../node/engine/segment/derived-cache.js";
import { SegmentBuffer } from "../../node/engine/segment/segment-buffer.js";
import { ShardStorage } from "../../node/engine/shard-storage.js";
import { segmentKernels } from "../../node/kernels/segment.js";
import type { SimulatedCluster } from "./simulated-cluster.js";
import type { World } from "./world/world.js";

type Method = (...parameters: never[]) => unknown;

/** `run` passes its cluster to `observe` before it starts any node. */
export async function withInstruments<Result>(
  world: World,
  run: (observe: (cluster: SimulatedCluster) => void) => Promise<Result>,
): Promise<Result> {
  const restores: (() => void)[] = [];
  const replace = <Owner, Name extends keyof Owner>(owner: Owner, name: Name, replacement: unknown): void => {
    const original = owner[name];
    owner[name] = replacement as Owner[Name];
    restores.push(() => (owner[name] = original));
  };
  const watch = <Name extends string, Owner extends Record<Name, Method>>(
    prototype: Owner,
    name: Name,
    after: (self: Owner, parameters: Parameters<Owner[Name]>, result: ReturnType<Owner[Name]>) => unknown,
  ): void => {
    const original = prototype[name];
    replace(prototype, name, function (this: Owner, ...parameters: Parameters<Owner[Name]>) {
      const result = original.apply(this, parameters) as ReturnType<Owner[Name]>;
      after(this, parameters, result);
      return result;
    });
  };

  const randomBytes = (length: number): Buffer => Buffer.from(Array.from({ length }, () => world.random.int(0, 255)));
  replace(crypto, "randomBytes", randomBytes);
  replace(crypto, "randomUUID", () => randomBytes(16).toString("hex"));
  syncBuiltinESMExports();
  segmentKernels.inverterSeed(0.5);
  // The next id is far from the last in time, so it gets a new prefix whatever ran before.
  generateId(-1e12 * world.random.float());

  // The engine's weak caches would outlive the run, and a replay would find in them what it has yet to make.
  const referents = new Map<object, object>();
  restores.push(() => referents.clear());
  replace(
    globalThis,
    "WeakRef",
    class {
      constructor(target: object) {
        referents.set(this, target);
      }

      deref(): object | undefined {
        return referents.get(this);
      }
    },
  );

  // All simulated processes share one heap, and one that is killed frees nothing.
  const buffers = new Set<SegmentBuffer>();
  watch(SegmentBuffer.prototype, "add", (buffer) => buffers.add(buffer));
  watch(SegmentBuffer.prototype, "release", (buffer) => buffers.delete(buffer));

  const onRejection = (error: Error): void => {
    if (!/crashed|EIO/.test(error.message)) world.violate("no internal error", `unhandled: ${error.stack}`);
  };
  process.on("unhandledRejection", onRejection);
  try {
    return await run(({ nodes, ledger }) => {
      watch(ShardStorage.prototype, "log", (storage, [operation]) => {
        const node = nodes.find(({ dataPath }) => storage.directory.startsWith(`${dataPath}/`))!;
        if (node.process?.isAlive) ledger.numbered(node, storage, operation);
      });
      watch(
        RequestTable.prototype,
        "recall",
        (_, __, results) => results?.length && world.trace.reach("a retry is answered from the request table"),
      );
    });
  } finally {
    await setImmediate();
    process.off("unhandledRejection", onRejection);
    for (const buffer of buffers) buffer.release();
    forgetDerived("");
    for (const restore of restores) restore();
    syncBuiltinESMExports();
  }
}
