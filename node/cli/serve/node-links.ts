import { localDisk } from "../../base/local-disk.js";
import type { Logger } from "../../base/logger.js";
import { FileStateStore } from "../../cluster/store/file-state-store.js";
import { MirroredStateStore } from "../../cluster/store/mirrored-state-store.js";
import { InProcessTransport } from "../../transport/in-process-transport.js";
import type { NodeWorld } from "./assemble-node.js";

/** How a node reaches the rest of its cluster, and the cluster's state. */
export interface NodeLinks {
  readonly parts: Pick<NodeWorld, "transport" | "store" | "keyValueStore" | "etcdMembers">;
  /** Lets other nodes in, once every handler is in place. */
  serve(): void;
  /** Waits, for a bounded time, until the requests that other nodes have made so far are answered. */
  finishRequests(): Promise<void>;
  close(): Promise<void>;
}

export function standAlone(nodeId: string, dataPaths: readonly string[], logger: Logger): NodeLinks {
  const files = dataPaths.map((path) => new FileStateStore(localDisk, path));
  const store = files.length === 1 ? files[0] : new MirroredStateStore(files, logger);
  return {
    parts: { transport: new InProcessTransport(nodeId), store },
    serve: () => undefined,
    finishRequests: () => Promise.resolve(),
    close: () => Promise.resolve(),
  };
}
