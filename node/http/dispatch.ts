import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { LARGE_REPLY_BYTES } from "../base/admission/reply-room.js";
import { illegalArgument, TrawlError } from "../base/errors.js";
import { awaitFirstState } from "../coordinator/copies/first-state.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { authenticate, authorize } from "./access.js";
import { Edge } from "./admission/edge.js";
import { Visit } from "./admission/visit.js";
import { Exchange } from "./exchange.js";
import { decodePart, parseQueryString, UrlParameters } from "./parameters.js";
import { checkMediaType } from "./request-body.js";
import { reshapeIfLarge } from "./reshape-reply.js";
import type { Parameters, RestResponse, Route } from "./route.js";
import { Router, splitPath, type Endpoint } from "./router.js";
import { unimplementedApi } from "./unimplemented.js";

const TYPES_WARNING = "[types removal] Specifying types in requests is deprecated; the type is taken as [_doc].";
/** These tell how the node is doing, and so must not wait for it to join its cluster. */
const ABOUT_THE_NODE =
  /^\/(_cat\/?)?$|^\/(_nodes?|_tasks|_cluster\/(health|state|masters)|_cat\/(health|master|cluster_manager|nodes|tasks))\b/;

/** Elasticsearch answers these two with a bare string for `error`. */
function noRoute(method: string, url: string, allowed: readonly string[]): RestResponse {
  if (allowed.length === 0) {
    return { status: 400, json: { error: `no handler found for uri [${url}] and method [${method}]` } };
  }
  const headers = { Allow: allowed.join(",") };
  if (method === "OPTIONS") return { headers, text: "" };
  const error = `Incorrect HTTP method for uri [${url}] and method [${method}], allowed: [${allowed.join(", ")}]`;
  return { status: 405, headers, json: { error, status: 405 } };
}

function checkQuery(query: ReadonlyMap<string, string>, params: Parameters, endpoint: Endpoint, path: string): void {
  const unknown: string[] = [];
  for (const name of query.keys()) if (!endpoint.queryParameters.has(name)) unknown.push(name);
  if (unknown.length > 0) {
    const names = unknown.map((name) => `[${name}]`).join(", ");
    throw illegalArgument(
      `request [${path}] contains unrecognized parameter${unknown.length > 1 ? "s" : ""}: ${names}`,
    );
  }
  for (const flag of ["pretty", "human", "error_trace"]) params.boolean(flag);
  const format = query.get("format") ?? "json";
  if (format !== "json" && !endpoint.route.params?.includes("format")) {
    throw illegalArgument(`parameter [format] does not support [${format}]: responses are JSON`);
  }
}

/** For clients that cannot send a body with GET. It would let a link write, so no other method may use it. */
function bodyFromUrl(source: string, { method, params }: Exchange): Buffer {
  const type = params.string("source_content_type");
  if (type === undefined) throw illegalArgument("source and source_content_type parameters are required");
  if (method !== "GET") throw illegalArgument(`parameter [source] is for GET: send a body with ${method}`);
  checkMediaType(type);
  return Buffer.from(source);
}

/** Serves the routes: finds one, checks the parameters, admits the request, and turns whatever is thrown into a response. */
export function dispatcher(routes: readonly Route[], node: NodeServices): RequestListener {
  const router = new Router(routes);
  const edge = new Edge(node);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const visit = new Visit(edge, request, response);
    const exchange = new Exchange(request, response, visit);
    const { method = "GET", url = "/" } = request;
    const mark = url.indexOf("?");
    const path = mark < 0 ? url : url.slice(0, mark);
    try {
      const values = parseQueryString(mark < 0 ? "" : url.slice(mark + 1));
      exchange.params = new UrlParameters(values);
      const identified = authenticate(request, exchange, node, ABOUT_THE_NODE);
      const known = identified instanceof Promise ? await identified : identified;
      const parts = splitPath(path).map(decodePart);
      const endpoint = router.find(method, parts);
      // The name of an API is otherwise taken for that of an index.
      if (!endpoint || (endpoint.parameterNames[0] && parts[0].startsWith("_"))) {
        const refusal = unimplementedApi(method, path, parts);
        if (refusal) throw refusal;
      }
      if (!endpoint) {
        values.delete("filter_path");
        return exchange.respond(noRoute(method, url, router.allowedMethods(parts)));
      }
      const services = authorize(known, endpoint.route.privilege);
      if (values.size > 0) checkQuery(values, exchange.params, endpoint, path);
      const source = values.get("source");
      endpoint.parameterNames.forEach((name, i) => name && values.set(name, parts[i]));
      if (endpoint.typed) exchange.warn(TYPES_WARNING);
      const { route } = endpoint;
      exchange.onlyReads = route.share === "search";
      if (!route.share && (!ABOUT_THE_NODE.test(path) || path.startsWith("/_cluster/state"))) {
        // Administration runs on this thread, where a crowd of such requests would keep health checks waiting.
        await edge.pace.turn();
        // So would making a reply only to refuse it.
        visit.expectReply(LARGE_REPLY_BYTES);
      }
      const body = await visit.admit(route.share ?? "management", (error) => route.refused?.(exchange, error, node));
      if (!Buffer.isBuffer(body)) return exchange.respond(body);
      exchange.body = body.length === 0 && source !== undefined ? bodyFromUrl(source, exchange) : body;
      if (node.cluster.state.version === 0 && !ABOUT_THE_NODE.test(path)) {
        await awaitFirstState(node.cluster, exchange.signal);
      }
      const reply = reshapeIfLarge(await route.handle(exchange, services), exchange, node);
      exchange.respond(reply instanceof Promise ? await reply : reply);
    } catch (thrown) {
      const error = TrawlError.from(thrown);
      if (error.status === 500 && !request.socket.destroyed)
        node.logger.error({ err: error, method, path }, "request failed");
      if (response.headersSent) response.destroy();
      else exchange.fail(error);
    } finally {
      visit.leave();
    }
  }

  return (request, response) => void serve(request, response);
}
