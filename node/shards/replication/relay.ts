import type { Channel } from "../../base/channel.js";
import { TrawlError } from "../../base/errors.js";
import { askMaster, type MasterClient } from "../../cluster/master-actions.js";
import type { Throttle } from "../../cluster/throttle.js";
import type { FileChunk } from "../../engine/commit-transfer.js";
import * as writerActions from "../writer-actions.js";
import { copyChunk } from "./replica-actions.js";

/** Short, because writes may be waiting, and their senders decide how long to go on without a master. */
const MASTER_WAIT_MILLIS = 1000;

/** Lends the main thread's transport to the primaries on a write worker. */
export function relayFor(worker: Channel, node: MasterClient, pace: Throttle): void {
  worker.handle(writerActions.askMaster, async ({ action, request }) => {
    await askMaster(node, action, request, MASTER_WAIT_MILLIS);
  });
  worker.handle(writerActions.sendToNode, async ({ nodeId, action, request, timeoutMillis }) => {
    if (action.name === copyChunk.name) await pace.take((request as { chunk: FileChunk }).chunk.bytes.length);
    if (timeoutMillis === Infinity) return node.transport.send(nodeId, action, request);
    const timeout = new AbortController();
    const cancel = node.clock.after(timeoutMillis, () => timeout.abort());
    try {
      return await node.transport.send(nodeId, action, request, timeout.signal);
    } catch (error) {
      if (!timeout.signal.aborted) throw error;
      const reason = `[${action.name}] was not answered within [${timeoutMillis}ms]`;
      throw new TrawlError(503, "receive_timeout_transport_exception", reason);
    } finally {
      cancel();
    }
  });
}
