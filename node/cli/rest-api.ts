import type { RequestListener } from "node:http";
import { parseBytes } from "../base/units.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { requirePassword } from "../http/basic-auth.js";
import { dispatcher } from "../http/dispatch.js";
import type { Route } from "../http/route.js";
import { routes } from "../http/routes.js";
import { ADMIN_USER } from "./admin-password.js";

function serving(served: readonly Route[], node: NodeServices): RequestListener {
  const maxBodyBytes = parseBytes(String(node.settings["http.max_content_length"]), "http.max_content_length");
  return dispatcher(served, node, maxBodyBytes);
}

export function restApi(node: NodeServices, password: string | undefined): RequestListener {
  const dispatch = serving(routes, node);
  return password === undefined ? dispatch : requirePassword(ADMIN_USER, password, dispatch);
}

/** For clients that have shown a certificate of the cluster's own authority, as other nodes do. */
export function adminApi(node: NodeServices, ownRoutes: readonly Route[]): RequestListener {
  return serving([...routes, ...ownRoutes], node);
}
