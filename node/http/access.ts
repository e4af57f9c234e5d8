/** The two steps before a request is admitted: who is calling, and whether they may use the route. */
import type { IncomingMessage, RequestListener } from "node:http";
import type { TLSSocket } from "node:tls";
import { illegalArgument } from "../base/errors.js";
import { awaitFirstState } from "../coordinator/copies/first-state.js";
import type { NodeServices } from "../coordinator/node-services.js";
import type { RequestOrigin } from "../security/audit-log.js";
import { hasUsers, parseAuthorization } from "../security/authenticator.js";
import { Caller } from "../security/caller.js";
import { MappedView } from "../security/mapped-view.js";
import { superuser, type Principal } from "../security/principal.js";
import type { ClusterPrivilege, IndexPrivilege, RoutePrivilege } from "../security/privileges.js";
import type { RestRequest } from "./route.js";

const certified = new WeakMap<IncomingMessage, Principal>();

/** For a port with mutual TLS: a client whose certificate has been verified is a superuser, named after it. */
export function asSuperuser(next: RequestListener): RequestListener {
  return (request, response) => {
    const socket = request.socket as Partial<TLSSocket>;
    if (socket.authorized === true) {
      certified.set(request, superuser(String(socket.getPeerCertificate?.().subject?.CN ?? "_certificate"), "pki"));
    }
    next(request, response);
  };
}

function withCaller(node: NodeServices, principal: Principal, origin: RequestOrigin): NodeServices {
  return { ...node, caller: new Caller(principal, origin, node.cluster, node.security.audit) };
}

/**
 * The services with their caller, or as they are if security is off. Throws a 401. A node without a cluster state
 * cannot tell whether there are users, so it waits for one unless the request only asks about the node itself.
 */
export function authenticate(
  request: IncomingMessage,
  exchange: Pick<RestRequest, "signal" | "origin">,
  node: NodeServices,
  aboutTheNode: RegExp,
): NodeServices | Promise<NodeServices> {
  const { security, cluster } = node;
  const hasState = cluster.state.version > 0;
  const byCertificate = certified.get(request);
  if (hasState && !security.isOn && !byCertificate) return node;
  const { origin } = exchange;
  if (request.headers["es-security-runas-user"]) throw illegalArgument("[es-security-runas-user] is not supported");
  if (byCertificate) return withCaller(node, byCertificate, origin);
  const credentials = parseAuthorization(request.headers.authorization);
  if (hasState || (credentials ? security.isAdmin(credentials) : security.isOn)) {
    const principal = security.authenticate(credentials, origin);
    if (principal instanceof Promise) return principal.then((known) => withCaller(node, known, origin));
    return withCaller(node, principal, origin);
  }
  if (!credentials && (origin.method === "GET" || origin.method === "HEAD") && aboutTheNode.test(origin.path)) {
    // The handler may wait for a master. If users arrive with it, the stranger goes on seeing none.
    const before = cluster.state;
    return { ...node, cluster: new MappedView(cluster, (state) => (hasUsers(state) ? before : state)) };
  }
  return awaitFirstState(cluster, exchange.signal).then(() => authenticate(request, exchange, node, aboutTheNode));
}

/** The services for a route's handler, from those that `authenticate` gave. Throws a 403. */
export function authorize(node: NodeServices, needed: RoutePrivilege): NodeServices {
  const { caller } = node;
  if (!caller) return node;
  const name = needed.slice(needed.indexOf(":") + 1);
  const onIndices = needed.startsWith("index:") ? (name as IndexPrivilege) : undefined;
  if (onIndices) caller.requireSomeIndex(onIndices);
  else if (needed !== "authenticated") caller.requireCluster(name as ClusterPrivilege);
  return caller.isRestricted ? { ...node, cluster: caller.view(onIndices) } : node;
}
