import { removeNode } from "../allocation/copy-changes.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState, NodeInfo } from "../cluster-state.js";
import type { Member } from "./membership-actions.js";

export function isMember(state: ClusterState, { id, incarnation }: Member): boolean {
  return state.nodes.get(id)?.incarnation === incarnation;
}

export function addMember(state: ClusterState, node: NodeInfo, context: ChangeContext): ClusterState {
  if (isMember(state, node)) return state;
  const cleared = state.nodes.has(node.id) ? removeNode(state, node.id, context) : state;
  return { ...cleared, nodes: new Map(cleared.nodes).set(node.id, node) };
}

/** A later incarnation of the node stays. */
export function removeMember(state: ClusterState, member: Member, context: ChangeContext): ClusterState {
  return isMember(state, member) ? removeNode(state, member.id, context) : state;
}

export function markMemberStopping(state: ClusterState, member: Member): ClusterState {
  const node = state.nodes.get(member.id);
  if (node?.incarnation !== member.incarnation || node.stopping) return state;
  return { ...state, nodes: new Map(state.nodes).set(node.id, { ...node, stopping: true }) };
}

export interface TakeOver {
  readonly node: NodeInfo;
  readonly clusterName: string;
  readonly failed: readonly Member[];
}

/** A master's first change, which founds the cluster if the state is empty. It is never a change of nothing. */
export function takeOver(state: ClusterState, request: TakeOver, context: ChangeContext): ClusterState {
  const { node, clusterName, failed } = request;
  const left = failed.reduce((next, member) => removeMember(next, member, context), state);
  const hasSurvivor = isMember(left, node) || [...left.nodes.keys()].some((id) => id !== node.id);
  const joined = addMember(left, node, context);
  return {
    ...joined,
    clusterName,
    clusterUuid: state.clusterUuid || context.newId(),
    epoch: state.epoch || 1,
    masterNodeId: node.id,
    nodes: new Map(joined.nodes),
    transientSettings: hasSurvivor ? state.transientSettings : {},
  };
}
