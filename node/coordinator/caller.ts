/** For work that needs another view of the cluster than its route's privilege gives. */
import type { IndexPrivilege } from "../security/privileges.js";
import type { NodeServices } from "./node-services.js";

/** Services that resolve index names by this privilege. */
export function needing(node: NodeServices, privilege: IndexPrivilege): NodeServices {
  return node.caller?.isRestricted ? { ...node, cluster: node.caller.view(privilege) } : node;
}

/** Services that see every index and check nothing: for totals, and for work that a cluster privilege covers whole. */
export function unrestricted(node: NodeServices): NodeServices {
  return node.caller ? { ...node, cluster: node.caller.wholeCluster, caller: undefined } : node;
}

/** For a job that runs on after its request: services by the privileges that its caller has now. Throws a 403. */
export function withCurrentPrivileges(node: NodeServices, privilege: IndexPrivilege): NodeServices {
  const caller = node.caller?.renewed(node.clock.now());
  return caller ? { ...node, caller, cluster: caller.view(privilege) } : node;
}
