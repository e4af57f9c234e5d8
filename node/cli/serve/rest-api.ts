import type { RequestListener } from "node:http";
import type { NodeServices } from "../../coordinator/node-services.js";
import { asSuperuser } from "../../http/access.js";
import { dispatcher } from "../../http/dispatch.js";
import type { Route } from "../../http/route.js";
import { routes } from "../../http/routes.js";

export function restApi(node: NodeServices): RequestListener {
  return dispatcher(routes, node);
}

/** For clients that have shown a certificate of the cluster's own authority, as other nodes do. */
export function adminApi(node: NodeServices, ownRoutes: readonly Route[]): RequestListener {
  return asSuperuser(dispatcher([...routes, ...ownRoutes], node));
}
