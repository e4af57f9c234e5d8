import type { StoredDocument } from "../../../node/engine/segment/segment.js";
import { getDocuments, type GetDocumentsRequest } from "../../../node/shards/shard-actions.js";
import type { Stage } from "../faults/stage.js";
import { describeWrite, nameOf } from "./writes.js";

/**
 * Reads may be dirty, and stale on a copy that has fallen out of sync. But a document is always one that a primary has
 * numbered, and an in-sync copy never hides a write that was acknowledged before the get arrived.
 */
export function checkRealtimeGets({ cluster, clients, world }: Stage): void {
  cluster.deliveryListeners.add(({ node, action, request, response }) => {
    if (action !== getDocuments.name) return;
    const { shardId, ids, realtime } = request as GetDocumentsRequest;
    const key = `${shardId.indexUuid}/${shardId.shard}`;
    const isInSync = cluster.states.shards.get(key)?.inSync.some(({ nodeId }) => nodeId === node.id);
    const arrivedAt = world.scheduler.steps;
    const check = (document: StoredDocument | undefined, id: string): void => {
      if (document && cluster.ledger.find(key, document)?.source !== Buffer.from(document.source).toString()) {
        world.violate("a term and a number name one operation", `${node.name} served another ${nameOf(document)}`);
      }
      const writes = clients.writes.filter((write) => write.indexUuid === shardId.indexUuid && write.id === id);
      for (const write of isInSync && realtime ? writes : []) {
        const { outcome, answeredAt } = write;
        if (outcome?.kind !== "acknowledged" || answeredAt >= arrivedAt) continue;
        if (document ? document.seqNo >= outcome.seqNo : cluster.ledger.hasDelete(key, id, outcome.seqNo)) continue;
        const served = document ? nameOf(document) : "nothing";
        world.violate("a get sees acknowledged writes", `${node.name} served ${served} after ${describeWrite(write)}`);
      }
    };
    response.then(
      (documents) => (documents as (StoredDocument | undefined)[]).forEach((document, i) => check(document, ids[i])),
      () => undefined,
    );
  });
}
