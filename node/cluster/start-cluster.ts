import { hostname } from "node:os";
import type { Action } from "../base/action.js";
import { illegalArgument } from "../base/errors.js";
import type { Settings } from "../base/settings.js";
import type { Transport } from "../transport/transport.js";
import { failShard, startShard } from "./allocation.js";
import { AppliedState } from "./applied-state.js";
import type { ChangeContext } from "./change.js";
import type { ClusterState, ClusterView, NodeInfo } from "./cluster-state.js";
import * as actions from "./master-actions.js";
import { Master, type MasterOptions } from "./master.js";
import { changeAliases } from "./metadata/aliases.js";
import { addIndex } from "./metadata/create-index.js";
import { changeIndexState, removeIndices } from "./metadata/index-lifecycle.js";
import { addTemplate, removeTemplates } from "./metadata/templates.js";
import { changeMapping, changeSettings } from "./metadata/update-index.js";
import { changeClusterSettings } from "./settings/cluster-settings.js";
import { decodeState } from "./store/state-codec.js";

export interface ClusterOptions extends MasterOptions {
  readonly transport: Transport;
}

export interface RunningCluster {
  /** Its first state already assigns this node its shards. */
  readonly view: ClusterView;
  /** Tells the cluster where clients reach this node, as `host:port`, once that is known. */
  publishHttpAddress(address: string): Promise<void>;
  stop(): Promise<void>;
}

const ATTRIBUTE_PREFIX = "node.attr.";

/** Starts a cluster of one: this node is its master and holds every primary. */
export async function startCluster(options: ClusterOptions): Promise<RunningCluster> {
  const { store, transport, clock, logger, settings } = options;
  const view = new AppliedState(decodeState(await store.load()), clock, logger);
  const master = new Master(view.state, options, (state) => view.apply(state));
  const node = localNode(transport.localNodeId, settings);
  if ("cluster.blocks.read_only" in settings) {
    throw illegalArgument("setting [cluster.blocks.read_only] can be given only through [_cluster/settings]");
  }
  await master.submit((state, { newId }) => ({
    ...state,
    clusterName: String(settings["cluster.name"] ?? "trawl"),
    clusterUuid: state.clusterUuid || newId(),
    epoch: state.epoch || 1,
    masterNodeId: node.id,
    nodes: new Map([[node.id, node]]),
    // The whole cluster has restarted, so no copy is running and what was transient is gone.
    routing: new Map(),
    transientSettings: {},
  }));
  serveChanges(transport, master);
  return {
    view,
    async publishHttpAddress(httpAddress) {
      await master.submit((state) => ({
        ...state,
        nodes: new Map(state.nodes).set(node.id, { ...node, httpAddress }),
      }));
    },
    async stop() {
      await master.stop();
      store.close();
    },
  };
}

function localNode(id: string, settings: Settings): NodeInfo {
  const attributes = Object.entries(settings)
    .filter(([name]) => name.startsWith(ATTRIBUTE_PREFIX))
    .map(([name, value]) => [name.slice(ATTRIBUTE_PREFIX.length), String(value)] as const);
  return {
    id,
    name: String(settings["node.name"] ?? "trawl-0"),
    host: hostname(),
    httpAddress: undefined,
    roles: ["data", "master"],
    attributes: Object.fromEntries(attributes),
  };
}

function serveChanges(transport: Transport, master: Master): void {
  function serve<Request>(
    action: Action<Request, actions.Committed>,
    change: (state: ClusterState, request: Request, context: ChangeContext) => ClusterState,
  ): void {
    transport.handle(action, (request) => master.submit((state, context) => change(state, request, context)));
  }
  serve(actions.createIndex, addIndex);
  serve(actions.deleteIndices, removeIndices);
  serve(actions.setIndexState, changeIndexState);
  serve(actions.putMapping, changeMapping);
  serve(actions.updateSettings, changeSettings);
  serve(actions.updateAliases, changeAliases);
  serve(actions.putTemplate, addTemplate);
  serve(actions.deleteTemplates, removeTemplates);
  serve(actions.updateClusterSettings, changeClusterSettings);
  serve(actions.shardStarted, startShard);
  serve(actions.shardFailed, (state, report, { now }) => failShard(state, report, now));
  serve(actions.waitForTasks, (state) => state);
  transport.handle(actions.pendingTasks, () => master.pendingTasks);
}
