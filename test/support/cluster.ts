import type { Action } from "../../node/base/action.js";
import type { JsonObject } from "../../node/base/json.js";
import { JsonFields } from "../../node/base/json-fields.js";
import type { Logger } from "../../node/base/logger.js";
import { allocate } from "../../node/cluster/allocation/allocate.js";
import { startPrimary } from "../../node/cluster/allocation/copy-changes.js";
import type { ChangeContext } from "../../node/cluster/change.js";
import { EMPTY_STATE, type ClusterState, type ClusterView } from "../../node/cluster/cluster-state.js";
import { askMaster, type Committed } from "../../node/cluster/master-actions.js";
import { addIndex } from "../../node/cluster/metadata/create-index.js";
import { readDefinition } from "../../node/cluster/metadata/template-json.js";
import { startCluster } from "../../node/cluster/start-cluster.js";
import type { StateStore } from "../../node/cluster/store/state-store.js";
import { InProcessTransport } from "../../node/transport/in-process-transport.js";
import { Random } from "./random.js";
import type { SimulatedClock } from "./simulated-clock.js";
import { SimulatedDisk } from "./simulated-disk.js";

export const NODE_ID = "node-1";

let ids = 0;

export const context: ChangeContext = {
  now: Date.UTC(2030, 0, 31, 23),
  newId: () => `id-${++ids}`,
  nodeSettings: {},
  diskUsage: new Map(),
};

export const ONE_NODE: ClusterState = {
  ...EMPTY_STATE,
  masterNodeId: NODE_ID,
  nodes: new Map([
    [
      NODE_ID,
      {
        id: NODE_ID,
        name: "n1",
        host: "h",
        incarnation: "first",
        transportAddress: undefined,
        httpAddress: undefined,
        roles: ["data", "master"],
        attributes: { box_type: "warm" },
      },
    ],
  ]),
};

/** Creates indices from the bodies of `PUT /name`, and starts their primaries. */
export function stateWith(bodies: Record<string, JsonObject>, from = ONE_NODE): ClusterState {
  let state = from;
  for (const [name, body] of Object.entries(bodies)) {
    state = addIndex(state, { name, ...readDefinition(new JsonFields(body, name)) }, context);
  }
  state = allocate(state, context);
  for (const [indexUuid, shards] of state.routing) {
    for (const [shard, [{ allocationId }]] of shards.entries()) {
      state = startPrimary(state, { shardId: { indexUuid, shard }, allocationId: allocationId! });
    }
  }
  return state;
}

export function uuids(state: ClusterState, ...names: string[]): { indexUuids: string[] } {
  return { indexUuids: names.map((name) => state.indices.get(name)!.uuid) };
}

export interface SimulatedCluster {
  readonly view: ClusterView;
  ask<Request>(action: Action<Request, Committed>, request: Request): Promise<Committed>;
}

/** The real master over `store`, without any shards. Its promises settle as `clock` moves. */
export async function simulateCluster(store: StateStore, clock: SimulatedClock): Promise<SimulatedCluster> {
  const ignore = (): void => undefined;
  const logger: Logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const transport = new InProcessTransport(NODE_ID);
  const disk = new SimulatedDisk(clock, new Random(1));
  const node = { ...ONE_NODE.nodes.get(NODE_ID)!, incarnation: context.newId() };
  const { view } = await clock.until(
    startCluster({
      node,
      store,
      transport,
      clock,
      logger,
      settings: {},
      newId: context.newId,
      disk,
      dataPaths: ["/data"],
    }),
  );
  return { view, ask: (action, request) => askMaster({ cluster: view, transport, clock }, action, request) };
}
