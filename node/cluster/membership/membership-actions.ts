import { defineAction, type Action } from "../../base/action.js";
import type { DiskUsage } from "../change.js";
import type { NodeInfo } from "../cluster-state.js";
import { masterAction, type Committed } from "../master-actions.js";
import type { ClusterLabel } from "./cluster-identity.js";
import type { Publication } from "./publication.js";

/** One run of a node's process. */
export type Member = Pick<NodeInfo, "id" | "incarnation">;

export interface MasterSighting {
  /** Set by the master itself. */
  readonly leads?: ClusterLabel & { readonly nodeId: string };
  /** Where the master is that the node follows. */
  readonly masterAddress?: string;
  /** The lease of an elected master that the node has tried to reach, in vain. */
  readonly unreachableLease?: string;
}

export interface JoinRequest {
  readonly node: NodeInfo;
  readonly clusterUuid: string;
  /** Of the last state that the node applied. */
  readonly epoch: number;
  readonly version: number;
}

export interface PingRequest {
  readonly masterNodeId: string;
  /** Any other process at that address refuses. */
  readonly to: Member;
}

export type Dismissal = "removed" | "master_resigned";

function action<Request, Response>(name: string): Action<Request, Response> {
  return defineAction(`membership/${name}`, "control");
}

export const findMaster = action<undefined, MasterSighting>("find-master");
export const join = action<JoinRequest, Committed>("join");
/** Stays unanswered for as long as the node is this master's, so that the node hears at once when that ends. */
export const attend = action<Member, Dismissal>("attend");
export const ping = action<PingRequest, { readonly diskUsage: DiskUsage | undefined }>("ping");
/** False asks for the whole state. */
export const publish = action<Publication, boolean>("publish");

export const markStopping = masterAction<Member>("node-stopping");
export const leave = masterAction<Member>("node-left");
