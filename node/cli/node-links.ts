import { localDisk } from "../base/local-disk.js";
import { FileStateStore } from "../cluster/store/file-state-store.js";
import { InProcessTransport } from "../transport/in-process-transport.js";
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

export function standAlone(nodeId: string, dataPath: string): NodeLinks {
  return {
    parts: { transport: new InProcessTransport(nodeId), store: new FileStateStore(localDisk, dataPath) },
    serve: () => undefined,
    finishRequests: () => Promise.resolve(),
    close: () => Promise.resolve(),
  };
}
